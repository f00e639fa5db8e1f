#include "cost/collectives/backends.h"

namespace streamsim {

std::string_view obstacle_to(Backend backend, OpKind kind, const Footprint& group, const Device& device) {
  if (backend == Backend::custom) return kind == OpKind::all_reduce ? "" : "it only has an all-reduce";
  if (backend != Backend::multimem && backend != Backend::copy_engine) return "";
  if (group.leaves_node()) return "the group leaves its node";
  if (backend == Backend::copy_engine) return "";
  if (!device.multicast || device.tiers[0].topology == Topology::mesh)
    return "the device has no multicast in its switch";
  return kind == OpKind::all_to_all || kind == OpKind::send ? "it only reduces and gathers" : "";
}

std::optional<Exchange> exchange_of(const Operator& op) {
  if (const auto* transfer = std::get_if<Transfer>(&op.sizes)) return Exchange{op.kind, *transfer};
  const auto* fused = std::get_if<FusedMatmul>(&op.sizes);
  if (!fused) return {};
  return Exchange{collective_in(op.kind), fused->transfer};
}

std::optional<Operator> moved_to(Backend wanted, const Operator& op, const Footprint& group, const Device& device) {
  const std::optional<Exchange> exchange = exchange_of(op);
  if (!exchange || op.time || group.ranks == 1 || op.channel != Channel::tensor || exchange->kind == OpKind::send ||
      !obstacle_to(wanted, exchange->kind, group, device).empty())
    return {};
  Operator moved = op;
  auto* fused = std::get_if<FusedMatmul>(&moved.sizes);
  (fused ? fused->transfer : std::get<Transfer>(moved.sizes)).backend = wanted;
  return moved;
}

}  // namespace streamsim
