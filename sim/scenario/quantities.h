#pragma once

// Readers of a number with a unit.
#include "core/units.h"
#include "scenario/node.h"

namespace streamsim {

Time as_time(const Node& node);
Bytes as_bytes(const Node& node);  // a key named bytes or *_bytes may have a bare count
Bandwidth as_bandwidth(const Node& node);
double as_frequency(const Node& node);  // a second
OpRate as_op_rate(const Node& node);

}  // namespace streamsim
