# What cmake --install copies, in three components: program, mpi and library.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS streamsim COMPONENT program)
install(DIRECTORY scenarios DESTINATION ${CMAKE_INSTALL_DATADIR}/streamsim COMPONENT program)
install(DIRECTORY scripts/measure DESTINATION ${CMAKE_INSTALL_DATADIR}/streamsim/scripts COMPONENT program
  PATTERN __pycache__ EXCLUDE)
install(PROGRAMS scripts/measure_kernels.py DESTINATION ${CMAKE_INSTALL_DATADIR}/streamsim/scripts COMPONENT program)
install(FILES README.md TYPE DOC COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)

if(CHART_JS)
  file(READ ${PROJECT_SOURCE_DIR}/sim/report/html/assets/chart-licence.txt permission)
  file(READ ${CHART_JS} chart_js)
  string(REGEX MATCHALL "/\\*!(\n \\* [^\n]*)+\n \\*/" banners "${chart_js}")
  list(JOIN banners "\n" banners)
  file(CONFIGURE OUTPUT chart.js-notice.txt @ONLY
    CONTENT "The program and the pages that it writes hold a copy of Chart.js.\n\n@permission@@banners@\n")
  install(FILES ${PROJECT_BINARY_DIR}/chart.js-notice.txt TYPE DOC COMPONENT program)
endif()

# The program writes these from its own tables, at the time that it is installed.
function(install_completion shell folder name)
  set(script ${PROJECT_BINARY_DIR}/completion/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/completion)
  # An earlier install may have left one that belongs to root.
  install(CODE "file(REMOVE \"${script}\")
    execute_process(COMMAND \"$<TARGET_FILE:streamsim>\" completion ${shell}
      OUTPUT_FILE \"${script}\" COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
  install(FILES ${script} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} COMPONENT program)
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  install_completion(bash bash-completion/completions streamsim)
  install_completion(fish fish/vendor_completions.d streamsim.fish)
  # Debian's zsh looks in the first under /usr, and in the second under /usr/local.
  install_completion(zsh zsh/vendor-completions _streamsim)
  install_completion(zsh zsh/site-functions _streamsim)
endif()

if(TARGET streamsim_mpi)
  # Where study/executor/world.cpp looks, whatever the system calls its folder of libraries.
  cmake_path(SET module_folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/streamsim)
  # An MPI of the site's own is outside the loader's path.
  set_target_properties(streamsim_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS streamsim_mpi DESTINATION ${module_folder} COMPONENT mpi)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/streamsim)
install(TARGETS streamsim_api streamsim_library EXPORT streamsim-targets
  ARCHIVE COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES sim/api/streamsim.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/streamsim COMPONENT library)
install(EXPORT streamsim-targets NAMESPACE streamsim:: DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(streamsim-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES scripts/cmake/streamsim-config.cmake ${PROJECT_BINARY_DIR}/streamsim-config-version.cmake
  DESTINATION ${package_folder} COMPONENT library)
