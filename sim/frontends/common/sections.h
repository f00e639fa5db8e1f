#pragma once

// The readers of a scenario's sections, each in a source of its own.
#include <optional>

#include "config/fields.h"
#include "config/names.h"
#include "core/text.h"
#include "scenario/scenario.h"

namespace streamsim {

Device read_device(const Node& node);
// A checkpoint whose formats cannot be read is accepted only where `scenario_precision` states them.
ModelSpec read_model(const Node& node, const Node* scenario_precision = nullptr);
Precision read_precision(const Node& node, const ModelSpec& model);  // as a change to the model's own
Precision read_training_precision(const Node& node);
// A map with no `extends` and no `name` changes `usual`.
Software read_software(const Node& node, const Software& usual = {});
Calibration read_calibration(const Node& node);
void read_timing(const Node& node, TimingSpec& timing);  // adds to what is there
Words new_kinds(const TimingSpec& timing);
ScheduleSpec read_schedule(const Node& node, int devices);
std::vector<Rewrite> read_overlap(const Node& node);

// The cluster is read in two steps, as the work may set its size. `devices` is the count that it states, if any.
std::optional<int> stated_devices(const Node& cluster);
int devices_for_stragglers(const Node& cluster);
Node expanded_device(const Node& cluster);
Cluster read_cluster(const Node& node, Device device, int devices);

// From the keys model, workload, parallel, precision and software.
ModelStep read_model_step(const Fields& scenario, std::optional<int> devices);

DataflowSpec read_dataflow(const Node& node);  // as it is written: its rules are checked when it runs

GraphSpec read_graph(const Node& node, std::optional<int> devices, const Words& new_kinds);
OperatorSpec read_operator(const Node& node, std::optional<int> devices, const Words& new_kinds);
OpKind read_kind(const Node& node, const Words& new_kinds = {});
Attributes read_attributes(const Fields& fields, Family family);
Sizes read_work(const Fields& fields, DType dtype);  // empty where no work key is given
Routing read_routing(const Node& node);
Ranks read_ranks(const Node& node, std::optional<int> devices);
int devices_needed(const GraphSpec& graph);

}  // namespace streamsim
