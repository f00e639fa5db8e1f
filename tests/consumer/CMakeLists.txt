# A project of its own, which tests/install/library.sh builds against an installed and a fetched streamsim.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(STREAMSIM_URL)
  include(FetchContent)
  FetchContent_Declare(streamsim GIT_REPOSITORY ${STREAMSIM_URL} GIT_TAG main)
  FetchContent_MakeAvailable(streamsim)
else()
  find_package(streamsim 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE streamsim::streamsim)
