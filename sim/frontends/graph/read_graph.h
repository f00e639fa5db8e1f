#pragma once

#include "config/fields.h"
#include "core/text.h"
#include "frontends/graph/graph_spec.h"

namespace streamsim {

namespace keys {
extern const Section graph_scenario, graph, block, call, input, tensor, repeat, any_operator, of_kinds, group;
}

GraphSpec read_graph(const Node& node, std::optional<int> devices, const Words& new_kinds);
TensorType read_tensor_type(const Fields& fields);
OperatorSpec read_operator(const Node& node, std::optional<int> devices, const Words& new_kinds);
std::string own_keys_of(const KindInfo& kind);  // those of keys::of_kinds that it takes, parted by spaces
int devices_needed(const GraphSpec& graph);

}  // namespace streamsim
