#pragma once

// The workload of one training step: forward and backward passes in the order of the pipeline, then the optimiser.

#include "cost/host.h"
#include "frontends/model/spec/model_step.h"
#include "graph/workload.h"

namespace streamsim {

// Whether the step has passes that paired_passes can pair.
bool can_pair(const ModelStep& step);

// One optimiser step, under the rewrites that bear on training. Throws ScenarioError for an impossible layout.
Workload training_workload(const ModelStep& step, const Cluster& cluster, const HostModel& host,
                           const Rewrites& rewrites, const MicroBatches& micro_batches = {});

}  // namespace streamsim
