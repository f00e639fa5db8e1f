find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.2 CONFIG REQUIRED)

# The project's warnings are not for nanobind's own sources.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(_core binding.cpp)
target_compile_options(_core PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(_core PRIVATE streamsim_library)
# Other modules of the process, such as PyTorch, have their own fmt, whose names must not meet ours.
target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

if(SKBUILD)
  # Libraries of a conda environment are outside the loader's path.
  set_target_properties(_core streamsim PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS _core DESTINATION streamsim)
  install(TARGETS streamsim DESTINATION ${SKBUILD_SCRIPTS_DIR})
  if(CHART_JS)
    install(FILES ../report/html/assets/chart-licence.txt DESTINATION streamsim RENAME chart.js-notice.txt)
  endif()
endif()
