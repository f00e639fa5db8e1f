#pragma once

#include <string>

namespace streamsim {

// A JSON Schema (draft 7) of scenarios. It checks keys, types, units and choices, and passes all that the loader does.
// Ranges and required keys are left to the loader, as `extends` may bring in what a file lacks.
std::string scenario_schema();

}  // namespace streamsim
