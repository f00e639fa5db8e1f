# Read by find_package(streamsim). The library is static, so its users link what it links.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(Iconv)
find_dependency(Threads)
find_dependency(yaml-cpp)
find_dependency(ZLIB)

include(${CMAKE_CURRENT_LIST_DIR}/streamsim-targets.cmake)
