#pragma once

// The engine's output: when each task ran on each simulated rank, and what it waited for. The analyses in analysis/ and
// the reports only read it.

#include <vector>

#include <algorithm>
#include "engine/job.h"
#include "graph/program.h"

namespace streamsim {

struct Span {
  Time ready;  // when its stream reached it; it may then have waited for other ranks
  Time start;
  Time end;
  InstanceId cause = no_instance;  // the instance whose end made this one ready
  StreamId stream = 0;
};

// A stream had nothing left to wait for but the launch of its next operator.
struct LaunchWait {
  int rank;
  Time start;
  Time end;
};

// The stretch of a timeline that the whole step runs `more` times again, for the micro-batches that were left out.
struct Period {
  Time start;
  Time length;
  std::int64_t more = 0;

  bool holds(Time time) const { return time >= start && time < start + length; }
  std::int64_t times(Time time) const { return holds(time) ? 1 + more : 1; }
  // Stretches the period over all its repeats, so that a difference of two such times is the whole step's.
  Time in_whole(Time time) const { return time + std::clamp(time - start, Time{}, length).times(more); }
};

// Spans and waits are as they were simulated, and the makespan is the whole step's.
struct Timeline {
  std::vector<Span> spans;  // by instance
  Time makespan;
  int last_rank = 0;  // the first simulated rank that ends at the makespan
  std::vector<LaunchWait> host_waits;
  bool has_crowded_a_receiver = false;  // a send and other transfers asked for more than one incoming link has
  Period period;
};

// One task as it ran on one rank.
struct Run {
  TaskId task;
  const Span* span;
  const Cost* cost;
  std::int64_t times = 1;  // in the whole step
};

// In the written order. `rank` indexes RankFolding::ranks().
std::vector<Run> runs_on(const Job& job, const Timeline& timeline, int rank);

}  // namespace streamsim
