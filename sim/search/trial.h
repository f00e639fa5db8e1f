#pragma once

#include "schedule/problem.h"
#include "search/outcome.h"

namespace streamsim {

// A schedule, verified and simulated.
struct Trial {
  Outcome outcome;
  Schedule schedule;
  Bytes excess;  // of memory, over the cap
  int syncs = 0;

  // The least over the cap first, then the shorter, then the one with fewer events.
  bool beats(const Trial& other) const;
  Candidate candidate() const { return {outcome.name(), outcome.timeline.makespan, excess == Bytes{}}; }
};

Trial try_program(Outcome untimed, Bytes memory_cap);
Trial try_schedule(const Job& job, const Rewrites& rewrites, Policy policy, Schedule schedule, Bytes memory_cap);

}  // namespace streamsim
