#pragma once

// What the search returns: the schedule that it chose, and a line for each that it tried.

#include <string>

#include "engine/timeline.h"
#include "schedule/schedule_spec.h"

namespace streamsim {

std::string describe(const Rewrites& rewrites);  // "chunks x4, 8 comm SMs"

// One schedule of one rewriting of the graph, and how it ran.
struct Outcome {
  Rewrites rewrites;
  Policy policy = Policy::serial;
  Job job;
  Program program;
  Timeline timeline;

  Rank last_rank() const { return job.folding->ranks()[timeline.last_rank].rank; }
  std::string name() const;  // "serial", "split_batch x2, heft"
};

// The simulated rank that stands for `rank`: itself, or else the nearest one below it in its class.
int simulated_as(const RankFolding& folding, Rank rank);

struct Candidate {
  std::string name;
  Time makespan;
  bool fits = true;  // within the memory cap
  bool chosen = false;
  Rewrites rewrites;
};

}  // namespace streamsim
