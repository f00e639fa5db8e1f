#pragma once

#include "scenario/scenario.h"
#include "schedule/verify/verify.h"

namespace streamsim {

// One step, from the scenario to its result. Throws ScenarioError for a scenario that cannot run, and UnsafeProgram.
inline Result simulate(const Scenario& scenario, const RunOptions& options = {}) {
  return scenario.frontend->simulate(scenario, options);
}

// The engine's input for the scenario as it is written, before any search. Not for a dataflow program.
inline Job written_job(const Scenario& scenario) { return scenario.frontend->job(scenario, {}).value(); }

// Judges the scenario's stream program or, where it has none, the one that its policy makes.
Verdict verify(const Scenario& scenario, RunOptions options = {});

}  // namespace streamsim
