cmake_minimum_required(VERSION 3.22)
project(streamsim VERSION 0.1.0 LANGUAGES CXX)

# Inside another project, streamsim is only a library, and that project decides how it is built.
option(STREAMSIM_TESTS "Build the tests where GoogleTest is installed" ${PROJECT_IS_TOP_LEVEL})
option(STREAMSIM_MPI "Build the MPI module where MPI is installed" ${PROJECT_IS_TOP_LEVEL})
option(STREAMSIM_PYTHON "Build the Python module, which needs nanobind; pip turns this on" OFF)
option(STREAMSIM_WERROR "Treat warnings as errors" OFF)
option(STREAMSIM_BENCHMARK "Build the benchmark, which needs Google Benchmark and SimGrid" OFF)
option(STREAMSIM_SANITIZE "Stop at the first finding of AddressSanitizer or UBSan (g++)" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

  find_program(CCACHE ccache)
  if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
  endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# No fused multiply-add: results should not depend on the processor that the compiler targets.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # g++ 12 raises these inside std::string and std::variant at -O2, on correct code.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(STREAMSIM_WERROR)
  add_compile_options(-Werror)
endif()

if(STREAMSIM_SANITIZE)
  # The checks left out are the dearest to compile, and AddressSanitizer finds most of what they would.
  add_compile_options(-Og -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
    -fno-sanitize=vptr,null,alignment,object-size,pointer-overflow --param=asan-instrumentation-with-call-threshold=0)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(STREAMSIM_MPI)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "")
  find_package(MPI QUIET COMPONENTS CXX)
endif()

include(scripts/cmake/quick_build.cmake)
add_subdirectory(sim)

if(STREAMSIM_PYTHON)
  add_subdirectory(sim/python)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(scripts/cmake/install.cmake)
  include(scripts/cmake/package.cmake)
endif()

if(STREAMSIM_TESTS)
  find_package(GTest)
  if(GTest_FOUND)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()

if(STREAMSIM_BENCHMARK)
  add_subdirectory(tests/benchmark)
endif()
