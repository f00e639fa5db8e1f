file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cpp */*/*_test.cpp */*/*/*_test.cpp support/*.cpp laws/*.cpp fuzz/readers.cpp)
add_executable(streamsim_tests ${test_sources})
target_include_directories(streamsim_tests PRIVATE .)
target_compile_definitions(streamsim_tests PRIVATE STREAMSIM_ROOT="${PROJECT_SOURCE_DIR}")
# Optimising the assertions would double the time of the first build.
target_compile_options(streamsim_tests PRIVATE -O0)
find_package(nlohmann_json REQUIRED)
target_link_libraries(streamsim_tests PRIVATE streamsim_library GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json)
build_quickly(streamsim_tests <gmock/gmock.h> <nlohmann/json.hpp>)

include(GoogleTest)
gtest_discover_tests(streamsim_tests DISCOVERY_MODE PRE_TEST)

add_test(NAME Cli.AFailedWriteIsAnError COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/failed_writes.sh $<TARGET_FILE:streamsim>)

add_test(NAME Mpi.TwoRanksGiveTheBytesOfOne
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/two_ranks.sh $<TARGET_FILE:streamsim> "${MPIEXEC_EXECUTABLE}")
set_tests_properties(Mpi.TwoRanksGiveTheBytesOfOne PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
