#pragma once

// The axes of a sweep or of `plan.vary`, and the combinations of their values.

#include <cstddef>
#include <string>
#include <vector>

#include "config/syntax/node.h"

namespace streamsim {

// A dotted key and the values that it takes in turn. They keep their place in the file, for errors and for paths.
struct Axis {
  std::string key;
  std::vector<Node> values;
};
using Axes = std::vector<Axis>;

struct Setting {
  std::string key;
  Node value;
};
using Combination = std::vector<Setting>;

constexpr std::size_t most_combinations = 100'000;

// From a map of dotted keys to lists. Nested maps spell the same keys, and a later spelling replaces an earlier one.
Axes read_axes(const Node& map);

// The last axis changes fastest. With no axes there is one combination, which is empty.
std::size_t combination_count(const Axes& axes);
Combination combination(const Axes& axes, std::size_t index);
std::vector<Combination> combinations(const Axes& axes);

}  // namespace streamsim
