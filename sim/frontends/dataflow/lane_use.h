#pragma once

#include <string>
#include <vector>

#include "frontends/dataflow/lane_job.h"
#include "schedule/search/outcome.h"

namespace streamsim {

struct StageUse {
  Stage stage;  // with the split or the shape that ran
  std::int64_t tasks = 0;
  Time start;
  Time end;
  Time busy;  // these two are summed over the lanes
  Time handoffs;
};

// How a dataflow program used its lanes, on the rank that ends last.
struct LaneUse {
  std::string fingerprint;
  KernelForm form = KernelForm::persistent;
  int lanes = 0;
  int kernels = 1;
  std::int64_t tasks = 0;
  double utilisation = 0;  // the share of lanes x makespan that tasks and handoffs fill
  Time tail;               // in which some lanes work, but fewer than half
  Time launches;
  std::vector<StageUse> stages;  // but for reshards, which have no tasks
};

// Leaves the fingerprint empty.
LaneUse lane_use(const DataflowSpec& program, KernelForm form, const std::vector<LaneRole>& roles,
                 const Outcome& outcome);

}  // namespace streamsim
