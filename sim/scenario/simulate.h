#pragma once

#include "scenario/result.h"
#include "scenario/scenario.h"
#include "schedule/verify/verify.h"

namespace streamsim {

struct RunOptions {
  int jobs = 1;
  bool fold = true;
  bool finds_largest_batch = true;  // which may take a few more builds of the step
};

// The whole pipeline. Throws ScenarioError for a scenario that cannot run, and UnsafeProgram.
Result simulate(const Scenario& scenario, const RunOptions& options = {});

// Judges the scenario's program or, where it has none, the one that its policy makes.
Verdict verify(const Scenario& scenario, const RunOptions& options = {});

}  // namespace streamsim
