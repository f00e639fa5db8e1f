find_package(benchmark REQUIRED)
find_path(SIMGRID_INCLUDE_DIR simgrid/s4u.hpp REQUIRED)
find_library(SIMGRID_LIBRARY simgrid REQUIRED)

add_executable(streamsim_benchmark main.cpp simgrid_run.cpp)
target_include_directories(streamsim_benchmark SYSTEM PRIVATE ${SIMGRID_INCLUDE_DIR})
target_link_libraries(streamsim_benchmark PRIVATE streamsim_library benchmark::benchmark ${SIMGRID_LIBRARY})
