#pragma once

// Runs one candidate of the search, and says how two candidates rank.

#include <limits>

#include "schedule/problem.h"
#include "schedule/search/outcome.h"

namespace streamsim {

constexpr Bytes no_cap{std::numeric_limits<std::int64_t>::max()};

// A schedule, verified and simulated.
struct Trial {
  Outcome outcome;
  Schedule schedule;
  Bytes excess;  // of memory, over the cap
  std::int64_t syncs = 0;

  bool fits() const { return excess == Bytes{}; }

  // One that fits first, then the shorter, then the one with fewer events. Memory saved counts only if it is enough.
  bool beats(const Trial& other) const;

  // The same, but on the way to a fit: the least over the cap first.
  bool improves_on(const Trial& other) const;

  Candidate candidate() const { return {outcome.name(), outcome.timeline.makespan, fits(), false, outcome.rewrites}; }
};

Bytes excess_memory(const Outcome& outcome, Bytes cap);

Trial try_program(Outcome untimed, Bytes memory_cap);
Trial try_schedule(const Job& job, const Rewrites& rewrites, Policy policy, Schedule schedule, Bytes memory_cap);

}  // namespace streamsim
