#pragma once

#include <string>
#include <vector>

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

  std::string name() const;  // "serial", "split_batch x2, heft"
};

struct Candidate {
  std::string name;
  Time makespan;
  bool fits = true;  // within the memory cap
  bool chosen = false;
};

}  // namespace streamsim
