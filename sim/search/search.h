#pragma once

#include "search/outcome.h"
#include "spec/scenario.h"

namespace streamsim {

struct Choice {
  Outcome best;
  std::vector<Candidate> candidates;
  Time serial_makespan;
  Time lower_bound;
};

// Simulates the scenario's policy or, for the search, each policy on each allowed rewriting of the graph.
Choice choose_schedule(const Scenario& scenario, const std::vector<Rewrite>& allowed, int jobs);

}  // namespace streamsim
