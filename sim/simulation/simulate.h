#pragma once

#include "simulation/result.h"
#include "spec/scenario.h"

namespace streamsim {

struct RunOptions {
  int jobs = 1;
  bool fold = true;
};

// The whole pipeline. Throws ScenarioError for a scenario that cannot run.
Result simulate(const Scenario& scenario, const RunOptions& options = {});

}  // namespace streamsim
