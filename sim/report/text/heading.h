#pragma once

#include <string>

#include "report/views.h"

namespace streamsim {

// What was simulated, after any shortfall of memory.
std::string heading(const std::string& name, const Facts& facts, const Words& shortfalls);
std::string heading(const Scenario& scenario, const Sides& sides);

}  // namespace streamsim
