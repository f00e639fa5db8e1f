find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

# Presets are compiled in, so that the binary runs from anywhere.
file(GLOB presets CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/devices/*.yaml ${PROJECT_SOURCE_DIR}/devices/software/*.yaml ${PROJECT_SOURCE_DIR}/models/*.yaml)
set(preset_rows "")
foreach(preset ${presets})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${preset})
  file(READ ${PROJECT_SOURCE_DIR}/${preset} text)
  cmake_path(GET preset PARENT_PATH folder)
  cmake_path(GET preset STEM LAST_ONLY name)
  string(APPEND preset_rows "{\"${folder}\", \"${name}\", R\"preset(${text})preset\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/presets.inc CONTENT "@preset_rows@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/devices/stacks/pooled.yaml)
file(READ ${PROJECT_SOURCE_DIR}/devices/stacks/pooled.yaml text)
file(CONFIGURE OUTPUT generated/pooled_stacks.inc CONTENT "R\"preset(@text@)preset\"\n" @ONLY)

include(report/html/assets/embed.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "(cli/main|mpi/transport|python/binding)\\.cpp$")

# An installed library's users need neither the header-only libraries nor the parser of the command line.
set(build_only Boost::headers Boost::program_options Eigen3::Eigen nlohmann_json::nlohmann_json)
set(private Iconv::Iconv ZLIB::ZLIB ${CMAKE_DL_LIBS} $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

# A run's time goes to building, pricing, scheduling and simulating graphs, which stay at -O2. Readers, studies and
# reports lose little at -O1, which compiles in half the time.
set(hot "^(core|hardware|graph|cost|engine|schedule|serving|frontends/model/(layers|parallel|training))/|^frontends/model/[a-z_]+\\.")
set(cold_sources ${sources})
list(FILTER sources INCLUDE REGEX ${hot})
list(FILTER cold_sources EXCLUDE REGEX ${hot})
add_library(streamsim_cold OBJECT ${cold_sources})
if(NOT STREAMSIM_SANITIZE)
  target_compile_options(streamsim_cold PRIVATE $<$<CONFIG:Release>:-O1>)
endif()
target_compile_options(streamsim_cold PRIVATE -Wno-overlength-strings)  # the page's script is one literal
target_include_directories(streamsim_cold PRIVATE . ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(streamsim_cold PRIVATE fmt::fmt Threads::Threads ${build_only} ${private})
target_compile_definitions(streamsim_cold PRIVATE STREAMSIM_VERSION="${PROJECT_VERSION}")
build_quickly(streamsim_cold config/fields.h config/values.h frontends/summary.h)

add_library(streamsim_library STATIC ${sources} $<TARGET_OBJECTS:streamsim_cold>)
target_include_directories(streamsim_library PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/.>)
target_link_libraries(streamsim_library
  PUBLIC fmt::fmt Threads::Threads PRIVATE "$<BUILD_INTERFACE:${build_only}>" ${private})
build_quickly(streamsim_library)

# The same objects serve the program and the Python module. Nothing replaces their functions, so they still inline.
foreach(target streamsim_cold streamsim_library)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
endforeach()

# What other projects link. It shows them the one public header, and none of the others.
add_library(streamsim_api INTERFACE)
add_library(streamsim::streamsim ALIAS streamsim_api)
configure_file(api/streamsim.h include/streamsim/streamsim.h COPYONLY)
target_include_directories(streamsim_api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
target_compile_features(streamsim_api INTERFACE cxx_std_20)
target_link_libraries(streamsim_api INTERFACE $<LINK_ONLY:streamsim_library>)
set_target_properties(streamsim_api PROPERTIES EXPORT_NAME streamsim)
set_target_properties(streamsim_library PROPERTIES EXPORT_NAME internals OUTPUT_NAME streamsim)

add_executable(streamsim cli/main.cpp)
target_link_libraries(streamsim PRIVATE streamsim_library)
# A sweep spends a quarter of its time in the C library's allocator, and far less in this one.
find_package(mimalloc QUIET)
if(mimalloc_FOUND AND NOT STREAMSIM_SANITIZE)
  target_link_libraries(streamsim PRIVATE mimalloc)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(streamsim PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(MPI_CXX_FOUND)
  add_library(streamsim_mpi MODULE study/executor/mpi/transport.cpp)
  set_target_properties(streamsim_mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(streamsim_mpi PRIVATE .)
  target_link_libraries(streamsim_mpi PRIVATE MPI::MPI_CXX)
  add_dependencies(streamsim streamsim_mpi)
endif()
