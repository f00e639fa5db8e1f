#pragma once

// The names of a trace's files: PREFIX.RANK.et, as ASTRA-sim opens them.

#include <optional>
#include <string>
#include <vector>

#include "hardware/placement.h"

namespace streamsim {

struct ChakraPath {
  std::string path;
  std::string prefix;        // the file's name, up to the digits of its rank
  std::optional<Rank> rank;  // empty where no number comes before `.et`
};

std::string chakra_path(const std::string& prefix, Rank rank);
bool has_chakra_prefix(const std::string& path, const std::string& prefix);  // whether or not either exists

// These list what exists, by rank.
std::vector<ChakraPath> chakra_paths_with_prefix(const std::string& prefix);
std::vector<ChakraPath> chakra_paths(const std::string& file_folder_or_prefix);

}  // namespace streamsim
