# Most of a source's compile time goes to the standard library: to reading its headers, and to instantiating and
# optimising the same templates as its neighbours. So the headers are precompiled, and the sources of a layer, or of one
# frontend, are compiled together. Names in anonymous namespaces must therefore be unique there.
# An edit then compiles its whole group again. With this option off, it compiles only its own file.
option(STREAMSIM_UNITY "Compile the sources of each layer together" ON)

# Takes a target, and headers to precompile besides the common ones.
function(build_quickly target)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory>
    <numeric> <optional> <set> <span> <string> <unordered_map> <variant> <vector> <fmt/core.h> ${ARGN})
  # By default g++ collects its own garbage so often that this takes a tenth of its time.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${STREAMSIM_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(RELATIVE_PATH path)
    string(REGEX MATCH "^(frontends/)?[a-z_]+/" folder ${path})
    string(MAKE_C_IDENTIFIER ${folder} group)
    # Clang's analyzer looks into the sources that a file includes only if that file has this word in its name.
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource_${group})
  endforeach()
endfunction()
