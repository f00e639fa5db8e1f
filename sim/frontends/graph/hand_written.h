#pragma once

// Builds the workload of a scenario's `graph`: one block that is called once for each repeat, or its blocks and calls.

#include "frontends/graph/graph_spec.h"
#include "graph/workload.h"

namespace streamsim {

// Looks up the names, sorts the operators and infers their shapes. Throws ScenarioError.
Workload hand_written_workload(const GraphSpec& spec, const Cluster& cluster);

}  // namespace streamsim
