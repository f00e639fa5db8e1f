#include "graph/passes/packing.h"

#include <fmt/core.h>

#include <map>
#include <utility>

namespace streamsim {
namespace {

void add_packed(Graph& graph, Operator collective, PlacementId same_ranks) {
  const Bytes gathered = collective.operand_traffic.read;
  const Bytes scattered = collective.operand_traffic.write;
  const auto staging = [&](Bytes bytes) {
    return graph.declare(collective.name, TensorType::dense({bytes.count}, DType::int8), Storage::activation);
  };
  Tags tags = collective.tags;
  tags.add(Tag::staging);
  Operator pack{.name = collective.name + ".pack",
                .kind = OpKind::pack,
                .inputs = collective.inputs,
                .placement = same_ranks,
                .origin = collective.origin,
                .tags = tags,
                .outputs = {staging(gathered)},
                .sizes = Work{gathered, gathered}};
  Operator unpack{.name = collective.name + ".unpack",
                  .kind = OpKind::unpack,
                  .inputs = {staging(scattered)},
                  .placement = same_ranks,
                  .origin = collective.origin,
                  .tags = tags,
                  .outputs = collective.outputs,
                  .sizes = Work{scattered, scattered}};
  collective.outputs = unpack.inputs;
  if (const std::optional<std::size_t> overwritten = std::exchange(collective.in_place, std::nullopt)) {
    unpack.in_place = unpack.inputs.size();
    unpack.inputs.push_back(collective.inputs[*overwritten]);
  }
  collective.inputs = pack.outputs;
  for (Operator* op : {&pack, &collective, &unpack}) graph.operators.push_back(std::move(*op));
}

}  // namespace

void pack_collectives(Workload& workload) {
  std::map<PlacementId, PlacementId> apart;
  for (Graph& graph : workload.blocks) {
    for (Operator& op : std::exchange(graph.operators, {})) {
      if (op.about().family != Family::collective || op.inputs.size() < 2) {
        graph.operators.push_back(std::move(op));
        continue;
      }
      if (op.operand_traffic.read == Bytes{})
        workload.warnings.push_back(
            fmt::format("The inputs of '{}' have no shapes, so packing them moves no bytes.", op.name));
      const auto [entry, is_new] = apart.try_emplace(op.placement, workload.placements.size());
      if (is_new)
        workload.placements.push_back({Placement::Mode::apart, {workload.placements[op.placement].ranks()}, {}});
      add_packed(graph, std::move(op), entry->second);
    }
  }
}

}  // namespace streamsim
