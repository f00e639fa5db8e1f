// The all-to-alls that MoE libraries write for their experts' tokens.
//
// DeepEP's normal kernels send a token once to each node that wants it, and SMs pass it on inside that node. HybridEP
// does the same with TMA copies, which take far fewer SMs. DeepEP's low-latency kernels send a token once for each of
// its experts, straight from the device, and hold no SM while it is on the network.
#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "cost/collectives/collective_links.h"

namespace streamsim {

namespace dispatcher {
namespace {

enum Name : std::uint8_t { start, network_start, link, network_link, sms, sm_rate, forwarding };

// clang-format off
constexpr auto normal = std::to_array<Parameter>({
    {"start", Parameter::seconds, 43.2e-6, 0.5e-6, 2e-3, "the shortest dispatch or combine"},
    {"network_start", Parameter::seconds, 32.2e-6, 0.5e-6, 2e-3, "what each doubling of the nodes adds, to agree on the counts"},
    {"link", Parameter::number, 0.651, 0.02, 1, "share of the link rate in a node"},
    {"network_link", Parameter::number, 0.870, 0.02, 1, "share of the rate between nodes"},
    {"sms", Parameter::number, 20, 1, 256, "SMs that it holds"},
    {"sm_rate", Parameter::number, 17.9, 0.5, 500, "GB/s of delivered tokens that one SM moves"},
    {"forwarding", Parameter::number, 1.81, 1, 8, "how much more an SM does for a token that comes from another node"},
});
// clang-format on

constexpr auto with_typical(auto parameters, std::initializer_list<std::pair<Name, double>> values) {
  for (const auto& [name, value] : values) parameters[name].typical = value;
  return parameters;
}

constexpr auto hybrid = with_typical(normal, {{link, 0.8}, {network_link, 0.92}, {sms, 16}, {sm_rate, 45}});

// clang-format off
constexpr auto low_latency = std::to_array<Parameter>({
    {"start", Parameter::seconds, 14.5e-6, 0.5e-6, 2e-3, "the shortest dispatch or combine"},
    {"network_start", Parameter::seconds, 9.9e-6, 0.5e-6, 2e-3, "what leaving the node adds"},
    {"link", Parameter::number, 0.526, 0.02, 1, "share of the link rate in a node"},
    {"network_link", Parameter::number, 0.903, 0.02, 1, "share of the rate between nodes"},
});
// clang-format on

// `near` is what a rank sends within its node, and `far` what it would send to all the nodes, its own among them.
ByTier link_times(const Query& query, const Fit& fit, double near, double far) {
  ByTier busy{};
  double inside = query.group.fan[0];
  if (query.group.crosses(0)) busy[0] = near * (inside - 1) / inside / (fit[link] * rate_in_node(query));
  for (std::size_t tier = 1; tier < query.device.tiers.size(); inside *= query.group.fan.at(tier++))
    if (query.group.crosses(tier))
      busy.at(tier) =
          far * std::max(0.0, 1 - inside / query.group.ranks) / (fit[network_link] * link_rate(query, tier));
  return busy;
}

double nodes_of(const Footprint& group) { return static_cast<double>(group.ranks) / group.fan[0]; }

Estimate by_sms(const Query& query, const Fit& fit) {
  const auto& transfer = std::get<Transfer>(query.op.sizes);
  const double delivered = transfer.bytes.real() * transfer.copies;
  const double nodes = nodes_of(query.group);
  const ByTier busy = link_times(query, fit, delivered, transfer.bytes.real());
  const double held = allowed_sms(query, fit[sms]);
  const double on_sms = delivered * (nodes > 1 ? fit[forwarding] : 1) / (held * fit[sm_rate] * 1e9);
  const double total = fit[start] + fit[network_start] * std::log2(nodes) + std::max(std::ranges::max(busy), on_sms);
  return transfer_estimate(query, total, busy, {held, 2 * delivered});
}

Estimate direct(const Query& query, const Fit& fit) {
  const double bytes = std::get<Transfer>(query.op.sizes).bytes.real();
  const double nodes = nodes_of(query.group);
  const ByTier busy = link_times(query, fit, bytes / nodes, bytes);
  const double total = fit[start] + (nodes > 1 ? fit[network_start] : 0) + std::ranges::max(busy);
  // Within a node the SMs do the copying, for as long as that lasts.
  return transfer_estimate(query, total, busy, {usual_comm_sms(query.device) * busy[0] / total, 2 * bytes});
}

}  // namespace
}  // namespace dispatcher

const KernelModel deepep_model{"deepep", dispatcher::normal, dispatcher::by_sms};
const KernelModel hybrid_ep_model{"hybrid_ep", dispatcher::hybrid, dispatcher::by_sms};
const KernelModel low_latency_model{"deepep_low_latency", dispatcher::low_latency, dispatcher::direct};

}  // namespace streamsim
