#pragma once

#include "scenario/simulate.h"

namespace streamsim {

// Runs the requests of a serving scenario through its pools. Throws ScenarioError.
Result serve(const Scenario& scenario);

}  // namespace streamsim
