#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace streamsim {

// How near a device's kernels come to its data sheet. For each kernel model that is fitted, the values of its
// parameters in the order of its table.
using Calibration = std::map<std::string, std::vector<double>, std::less<>>;

}  // namespace streamsim
