#pragma once

// Chooses rewrites, order and streams by simulated makespan. Every policy is tried on every rewriting, and the best of
// each family of rewritings is then annealed.

#include <vector>

#include "schedule/search/outcome.h"
#include "schedule/search/search_space.h"
#include "schedule/setup.h"

namespace streamsim {

struct Choice {
  Outcome best;
  std::vector<Candidate> candidates;
  Time serial_makespan;
  Time lower_bound;
};

// Simulates the schedule's own policy or, where that is `search`, searches.
Choice choose_schedule(const Setup& setup, const SearchSpace& space, int jobs);

// The stream program of `schedule.program` on this job, not yet verified or run.
Outcome written_program(const Setup& setup, const Job& job);

// The schedules that a run ends on where memory is short. The job fits if one of them does.
std::vector<Outcome> leanest_outcomes(const Setup& setup, const Job& job);

}  // namespace streamsim
