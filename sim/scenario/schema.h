#pragma once

#include <string>

#include "config/keys.h"

namespace streamsim {

// A JSON Schema (draft 7) of scenarios. It checks keys, types, units and choices, and passes all that the loader does.
// Ranges and required keys are left to the loader, as `extends` may bring in what a file lacks.
// Its `x-manual` has the rows of the manual's tables. The keys of `plan` come from the planner, which is a layer above.
std::string scenario_schema(const Section& plan);

}  // namespace streamsim
