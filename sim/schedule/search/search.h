#pragma once

#include "scenario/scenario.h"
#include "schedule/search/outcome.h"

namespace streamsim {

struct Choice {
  Outcome best;
  std::vector<Candidate> candidates;
  Time serial_makespan;
  Time lower_bound;
};

Bytes memory_cap(const Scenario& scenario);

// The scenario's own program on its job, not yet verified or run.
Outcome written_program(const Scenario& scenario, const Job& job);

// The schedules of this job that the scenario ends on where memory is short: it fits if one of them does.
std::vector<Outcome> leanest_outcomes(const Scenario& scenario, const Job& job);

// Simulates the scenario's policy or, for the search, each policy on each allowed rewriting of the graph.
Choice choose_schedule(const Scenario& scenario, const std::vector<Rewrite>& allowed, int jobs);

}  // namespace streamsim
