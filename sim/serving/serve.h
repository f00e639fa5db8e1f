// Serving: requests arrive, are routed to replicas, and are batched step by step until all are answered.
#pragma once

#include "scenario/simulate.h"

namespace streamsim {

// Runs the requests of a serving scenario through its pools. Throws ScenarioError.
Result serve(const Scenario& scenario);

}  // namespace streamsim
