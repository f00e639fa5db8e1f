#pragma once

// Extends the timeline of a training step that was built with fewer micro-batches than it has.
//
// The engine is deterministic, and nothing in it depends on the time of day. So if every stream is in the same state at
// two instants, with a whole number of micro-batches' work between them, more micro-batches only repeat that stretch.

#include <exception>
#include <vector>

#include "engine/timeline.h"

namespace streamsim {

// The step must be built again, with more of its micro-batches.
struct NoSteadyState : std::exception {
  explicit NoSteadyState(int seen) : period(seen) {}
  const char* what() const noexcept override { return "the micro-batches that were simulated do not repeat"; }

  int period;  // in micro-batches, of a stretch that repeats but does not divide those left out; else 1
};

// Sets the timeline's period, and makes its makespan the whole step's. Does nothing where no micro-batch was left out.
// Throws NoSteadyState.
void extend_steady_state(const Job& job, const Program& program, Timeline& timeline);

// False where a very long step never repeated, and was extended at the pace that it had settled to.
bool is_exact(const Job& job, const Program& program, const Timeline& timeline);

// By task, how many times the whole step runs it. Empty where that is once for all.
std::vector<std::int64_t> times_run(const Job& job, const Timeline& timeline);

// Of one part of the program, over the whole step.
SyncCounts count_syncs(const RankProgram& part, const Job& job, const Timeline& timeline);

}  // namespace streamsim
