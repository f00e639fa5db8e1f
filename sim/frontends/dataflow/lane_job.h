#pragma once

// Lowers a dataflow program to a priced job and its schedule, so that the same engine runs it.

#include <vector>

#include "cost/timing_model.h"
#include "frontends/dataflow/dataflow_spec.h"
#include "schedule/problem.h"
#include "schedule/schedule_spec.h"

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

// `program` is resolved, with its lanes, splits and shape all chosen.
LaneJob make_lane_job(const Cluster& cluster, const TimingModel& timing, const ScheduleSpec& schedule,
                      const DataflowSpec& program, KernelForm form);

// A kernel for each stage under the serial policy, or where a written stream program launches the stages one by one.
KernelForm written_form(const ScheduleSpec& schedule, const DataflowSpec& program);

}  // namespace streamsim
