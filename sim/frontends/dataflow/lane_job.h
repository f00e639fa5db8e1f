#pragma once

#include <vector>

#include "scenario/scenario.h"
#include "schedule/problem.h"

namespace streamsim {

enum class KernelForm : std::uint8_t { kernel_per_stage, persistent };

// What one task of the job is.
struct LaneRole {
  enum Kind : std::uint8_t { work, handoff, launch };
  Kind kind;
  std::size_t stage;
};

// A dataflow program as the engine's own input: an operator for each task, and a stream for each lane.
struct LaneJob {
  Job job;
  Schedule schedule;
  std::vector<LaneRole> roles;  // by task
};

// `program` is resolved, with its lanes, splits and shape all chosen. The scenario gives the cluster and the timing.
LaneJob make_lane_job(const Scenario& scenario, const DataflowSpec& program, KernelForm form);

}  // namespace streamsim
