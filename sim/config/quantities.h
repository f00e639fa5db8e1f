#pragma once

// Readers of a number with a unit.
#include "config/syntax/node.h"
#include "core/units.h"

namespace streamsim {

Time as_time(const Node& node);
Bytes as_bytes(const Node& node);  // a key named bytes or *_bytes may have a bare count
Bandwidth as_bandwidth(const Node& node);
double as_frequency(const Node& node);  // a second
OpRate as_op_rate(const Node& node);

// What a schema needs to know of them.
enum class Quantity : std::uint8_t { time, size, bandwidth, frequency, op_rate };
std::string unit_pattern(Quantity quantity);  // a regular expression
bool takes_bare_count(std::string_view key);

}  // namespace streamsim
