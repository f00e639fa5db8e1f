#pragma once

// Whether a collective lies among those that its device was calibrated on.

#include <string>

#include "graph/graph.h"
#include "hardware/device.h"

namespace streamsim {

std::string to_text(const MeasuredRange& range);  // "32 MiB to 16 GiB on 80 ranks"

// A warning where NCCL carries the operator outside the device's measured range, and else "".
std::string beyond_measured_range(const Operator& op, const Footprint& group, const Device& device);

}  // namespace streamsim
