#pragma once

#include <string>

#include "report/views.h"

namespace streamsim {

// A picture of where each side's step goes, and of its streams over one layer, on a common axis.
std::string svg_report(const Scenario& scenario, const Sides& sides);

}  // namespace streamsim
