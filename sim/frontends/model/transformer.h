#pragma once

// The workload of one step of inference, prefill or decode.

#include "cost/host.h"
#include "frontends/model/spec/model_step.h"
#include "graph/workload.h"

namespace streamsim {

// Whether what goes through a stage at once can be cut into this many parts.
bool can_split(const ModelStep& step, int parts);

// One step, with the batch in `parts` that alternate block by block. Throws ScenarioError for an impossible layout.
Workload transformer_workload(const ModelStep& step, const Cluster& cluster, const HostModel& host, int parts = 1,
                              bool across_layers = false);

// The new tokens that a step yields for each sequence, on average.
double tokens_yielded(const WorkloadSpec& workload);

}  // namespace streamsim
