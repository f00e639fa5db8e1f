#pragma once

// The engine's output: when each task ran on each simulated rank, and what it waited for. The analyses in analysis/ and
// the reports only read it.

#include <vector>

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

struct Timeline {
  std::vector<Span> spans;  // by instance
  Time makespan;
  int last_rank = 0;  // the first simulated rank that ends at the makespan
  std::vector<LaunchWait> host_waits;
  bool has_crowded_a_receiver = false;  // a send and other transfers asked for more than one incoming link has
};

// One task as it ran on one rank.
struct Run {
  TaskId task;
  const Span* span;
  const Cost* cost;
};

// In the written order. `rank` indexes RankFolding::ranks().
std::vector<Run> runs_on(const Job& job, const Timeline& timeline, int rank);

}  // namespace streamsim
