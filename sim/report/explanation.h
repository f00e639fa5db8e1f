#pragma once

#include <string>

#include "study/compare/compare.h"

namespace streamsim {

// Why the multi-stream schedule is faster, or is not, in sentences made from the two timelines.
std::string explain(const Scenario& scenario, const Comparison& comparison);

}  // namespace streamsim
