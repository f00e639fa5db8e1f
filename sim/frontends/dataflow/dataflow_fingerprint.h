#pragma once

#include <string>

#include "frontends/dataflow/dataflow_spec.h"
#include "hardware/device.h"

namespace streamsim {

// Sixteen hex digits, the same for programs that differ only in the defaults that they write out, the order of their
// maps, or types and ranges that they do not use. Throws as `resolved` does.
std::string fingerprint(const DataflowSpec& program, const Device& device);

}  // namespace streamsim
