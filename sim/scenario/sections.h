#pragma once

// The readers of a scenario's sections, each in a source of its own.
#include <optional>

#include "scenario/fields.h"
#include "spec/scenario.h"

namespace streamsim {

Device read_device(const Node& node);
ModelSpec read_model(const Node& node);
TimingSpec read_timing(const Node& node);
ScheduleSpec read_schedule(const Node& node, int devices);

// The cluster is read in two steps, as the work may set its size. `devices` is the count that it states, if any.
std::optional<int> stated_devices(const Node& cluster);
Cluster read_cluster(const Node& node, int devices);

// From the keys model, workload, parallel and precision.
ModelStep read_model_step(const Fields& scenario, std::optional<int> devices);

GraphSpec read_graph(const Node& node, std::optional<int> devices);
OperatorSpec read_operator(const Node& node, std::optional<int> devices);
Ranks read_ranks(const Node& node, std::optional<int> devices);
int devices_needed(const GraphSpec& graph);

}  // namespace streamsim
