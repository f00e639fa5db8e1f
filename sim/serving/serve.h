#pragma once

// Serving: requests arrive, are routed to replicas, and are batched step by step until all are answered.
#include "scenario/scenario.h"
#include "serving/serving_result.h"

namespace streamsim {

// Runs the requests of a serving scenario through its pools. Throws ScenarioError.
ServingResult serve(const Scenario& scenario, bool keeps_runs = false);

}  // namespace streamsim
