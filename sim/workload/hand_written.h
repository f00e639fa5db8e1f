#pragma once

#include "graph/workload.h"
#include "spec/graph_spec.h"

namespace streamsim {

// Looks up the names, sorts the operators and infers their shapes. Throws ScenarioError.
Workload hand_written_workload(const GraphSpec& spec, const Cluster& cluster);

}  // namespace streamsim
