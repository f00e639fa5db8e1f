# Most of a source's compile time goes to the standard library: to reading its headers, and to instantiating and
# optimising the same templates as its neighbours. So the headers are precompiled, and the sources of a folder are
# compiled together. Names in anonymous namespaces must therefore be unique within a folder.
option(STREAMSIM_UNITY "Compile the sources of each folder together, with precompiled headers" ON)

# Takes a target, and headers to precompile besides the common ones.
function(build_quickly target)
  if(NOT STREAMSIM_UNITY)
    return()
  endif()
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory>
    <numeric> <optional> <set> <span> <string> <unordered_map> <variant> <vector> <fmt/core.h> ${ARGN})
  # By default g++ collects its own garbage so often that this takes a tenth of its time.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    math(EXPR count_${group} "${count_${group}} + 1")
    math(EXPR batch "(${count_${group}} - 1) / 12")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group}_${batch})
  endforeach()
endfunction()
