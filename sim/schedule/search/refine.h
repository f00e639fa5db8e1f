#pragma once

// Improves a schedule by annealing its launch order (annealer.h), within a budget.

#include "schedule/search/trial.h"

namespace streamsim {

struct Refinement {
  std::int64_t placements = 0;  // the budget: how many times a task may be placed in a plan
  std::uint64_t seed = 0;
  int jobs = 1;
  Time lower_bound;
  Bytes memory_cap;
};

// The best schedule that local search finds from `start`'s order.
Trial refine(const Problem& problem, const Trial& start, const Refinement& settings);

}  // namespace streamsim
