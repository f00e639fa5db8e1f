#pragma once

#include <cstdint>

// Well above real use. Input beyond these is refused before it can exhaust time or memory.
namespace streamsim::limits {

constexpr std::int64_t file_bytes = std::int64_t{64} << 20;
constexpr std::int64_t values_in_a_file = 4'000'000;
constexpr std::int64_t aliased_values = 500'000;
constexpr int nesting = 64;
constexpr int extends_depth = 16;
constexpr std::int64_t size = 2'000'000'000;  // any one width, length or count
constexpr int axes = 16;
constexpr int layers = 4096;
constexpr int layer_rules = 256;  // items of `per_layer`, and of a precision's `except`
constexpr int experts = 65'536;
constexpr int devices = 1 << 20;
constexpr int ring_ranks = 1024;
constexpr int tiers = 4;
constexpr int streams = 1024;
constexpr std::int64_t tasks = 12'000'000;         // operators, with every repeat
constexpr std::int64_t operands = 200'000'000;     // their inputs and outputs
constexpr std::int64_t instances = 40'000'000;     // tasks, on every simulated rank
constexpr std::int64_t placed_ranks = 50'000'000;  // in a graph's distinct `ranks` and `group`s

}  // namespace streamsim::limits
