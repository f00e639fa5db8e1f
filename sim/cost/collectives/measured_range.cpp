#include "cost/collectives/measured_range.h"

#include <fmt/core.h>

#include "core/text.h"
#include "cost/collectives/backends.h"

namespace streamsim {
namespace {

bool is_carried_by_nccl(const Exchange& exchange, const Footprint& group, const Device& device) {
  const Backend backend = exchange.transfer.backend;
  return backend == Backend::nccl || (backend == Backend::custom && group.leaves_node()) ||
         !obstacle_to(backend, exchange.kind, group, device).empty();
}

// Sizes are measured an octave apart, so each speaks for that much. A send always has two ranks.
std::string_view departure_from(const MeasuredRange& range, const Exchange& exchange, int ranks) {
  const double bytes = exchange.transfer.bytes.real();
  if (2 * bytes < range.min_bytes.real()) return "smaller messages";
  if (bytes > 2 * range.max_bytes.real()) return "larger messages";
  if (exchange.kind == OpKind::send) return "";
  if (ranks < range.min_ranks) return "smaller groups";
  return ranks > range.max_ranks ? "larger groups" : "";
}

}  // namespace

std::string to_text(const MeasuredRange& range) {
  if (range.is_empty()) return "nothing";
  const auto from_to = [](const std::string& least, const std::string& most) {
    return least == most ? least : least + " to " + most;
  };
  return fmt::format("{} on {} ranks", from_to(to_text(range.min_bytes), to_text(range.max_bytes)),
                     from_to(with_commas(range.min_ranks), with_commas(range.max_ranks)));
}

// The sentence names no size of the operator's own, so that a run of many steps has it once.
std::string beyond_measured_range(const Operator& op, const Footprint& group, const Device& device) {
  const auto& range = group.leaves_node() ? device.measured_range.network : device.measured_range.node;
  const std::optional<Exchange> exchange = range && group.ranks > 1 ? exchange_of(op) : std::nullopt;
  if (!range || !exchange || !is_carried_by_nccl(*exchange, group, device)) return "";
  const std::string_view where = group.leaves_node() ? "between nodes" : "inside a node";
  if (range->is_empty()) return fmt::format("{} is not calibrated for collectives {}.", device.name, where);
  const std::string_view departure = departure_from(*range, *exchange, group.ranks);
  if (departure.empty()) return "";
  return fmt::format("The collectives of {} {} were measured at {}, so the times of {} are extrapolated.", device.name,
                     where, to_text(*range), departure);
}

}  // namespace streamsim
