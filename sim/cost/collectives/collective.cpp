// NCCL's collectives and sends. The first tier is the node, and all tiers beyond it are the network.
// The typical `network_` parameters are InfiniBand's. Every preset shares them, and a cloud's changes only the start.
#include <algorithm>
#include <cmath>

#include "cost/collectives/collective_links.h"
#include "cost/kernel_model.h"
#include "cost/work.h"

namespace streamsim {
namespace nccl {
namespace {

// clang-format off
enum Name : std::uint8_t {
  launch, hop, link, own_slice, crowding, small_link, large_start, large_hop, fill, protocol,
  switch_link, switch_start,
  direct_launch, direct_peer, direct_link, direct_own_slice, direct_start, direct_protocol,
  network_link, network_start, network_hop, network_fill, network_tree, network_relay,
};

constexpr auto parameters = std::to_array<Parameter>({
    {"launch", Parameter::seconds, 7.5e-6, 0.5e-6, 200e-6, "the fixed cost of a ring or tree collective"},
    {"hop", Parameter::number, 1, 0.02, 50, "one step in a node, as a multiple of the link's latency"},
    {"link", Parameter::number, 0.84, 0.02, 1, "share of the link rate in a node that a long ring reaches"},
    {"own_slice", Parameter::number, 0.55, 0.01, 4, "the cost of copying a rank's own slice, against sending it"},
    {"crowding", Parameter::number, 1.01, 1, 8, "how much slower a host's links get each time its ranks double"},
    {"small_link", Parameter::number, 0.06, 0.005, 0.9, "share of that rate that the small-message protocol reaches"},
    {"large_start", Parameter::seconds, 2.5e-6, 0.1e-6, 200e-6, "what the large-message protocol adds at the start"},
    {"large_hop", Parameter::seconds, 0.8e-6, 0.05e-6, 50e-6, "what the large-message protocol adds to each step"},
    {"fill", Parameter::seconds, 2e-6, 0.01e-6, 100e-6, "filling the pipeline of chunks costs sqrt(fill * time on the link)"},
    {"protocol", Parameter::number, 1, 0.1, 10, "factor on the last three, by bytes / ranks from 8 KiB to 64 MiB", 14},
    {"switch_link", Parameter::number, 0.55, 0.02, 1, "share of the link rate for an all-reduce in the switch"},
    {"switch_start", Parameter::seconds, 60e-6, 1e-6, 1e-3, "what an all-reduce in the switch adds at the start"},
    {"direct_launch", Parameter::seconds, 8.5e-6, 0.5e-6, 200e-6, "the fixed cost of an all-to-all or a send"},
    {"direct_peer", Parameter::seconds, 0.3e-6, 0.01e-6, 20e-6, "what each peer adds to it"},
    {"direct_link", Parameter::number, 0.74, 0.02, 1, "as link, for an all-to-all or a send"},
    {"direct_own_slice", Parameter::number, 0.4, 0.01, 4, "as own_slice, for an all-to-all"},
    {"direct_start", Parameter::seconds, 5e-6, 0.1e-6, 200e-6, "as large_start, for an all-to-all or a send"},
    {"direct_protocol", Parameter::number, 1, 0.1, 10, "as protocol, by bytes for each peer from 4 KiB to 4 MiB", 6},
    {"network_link", Parameter::number, 0.97, 0.02, 0.98, "share of the rate between nodes that a long message reaches"},
    {"network_start", Parameter::seconds, 5e-6, 0.5e-6, 2e-3, "the fixed cost of leaving the node"},
    {"network_hop", Parameter::number, 1, 0.1, 50, "one step between nodes, as a multiple of the tier's latency"},
    {"network_fill", Parameter::seconds, 50e-6, 0.1e-6, 20e-3, "as fill, between nodes"},
    {"network_tree", Parameter::number, 0.88, 0.1, 1, "share of a ring's rate that a tree reaches"},
    {"network_relay", Parameter::number, 0.95, 0.6, 1, "share of its rate that a node keeps while it also feeds the network"},
});
// clang-format on

enum class Algorithm : std::uint8_t { ring, tree, in_switch, direct };

// One algorithm's load on one tier.
struct Leg {
  double buffers = 0;  // sent by each rank
  double steps = 0;    // one after another
  double efficiency = 1;
};

class Collective {
 public:
  Collective(const Query& query, const Fit& fit)
      : query_(query),
        fit_(fit),
        bytes_(std::get<Transfer>(query.op.sizes).bytes.real()),
        ranks_(query.group.ranks),
        leaves_node_(query.group.leaves_node()) {}

  // The tiers work side by side, so the slowest sets the time on the wire. Their latencies add up.
  Estimate by(Algorithm algorithm) const {
    ByTier busy{};
    double wire = 0;
    double overhead =
        algorithm == Algorithm::direct ? fit_[direct_launch] + fit_[direct_peer] * (ranks_ - 1) : fit_[launch];
    double inside = 1;  // ranks in one domain of the tier below, each with its own link to this tier
    for (std::size_t tier = 0; tier < query_.device.tiers.size(); ++tier) {
      if (!query_.group.crosses(tier)) continue;
      const double fan = query_.group.fan.at(tier);
      const Leg leg = tier == 0 ? in_node(algorithm, fan) : between_nodes(algorithm, fan, inside);
      busy.at(tier) = leg.buffers * bytes_ / (leg.efficiency * efficiency_of(tier) * link_rate(query_, tier));
      wire = std::max(wire, fed_by_sms(query_, tier, busy.at(tier)));
      overhead += leg.steps * seconds(query_.device.tiers[tier].latency) * fit_[tier == 0 ? hop : network_hop];
      if (tier == 0) overhead += protocol_cost(algorithm, leg.steps, busy[0]);
      inside *= fan;
    }
    if (leaves_node_) overhead += fit_[network_start] + std::sqrt(fit_[network_fill] * wire);
    return transfer_estimate(query_, overhead + wire, busy);
  }

 private:
  bool is_send() const { return query_.op.kind == OpKind::send; }
  double slice() const { return is_send() ? bytes_ : bytes_ / ranks_; }

  double efficiency_of(std::size_t tier) const {
    if (tier > 0) return fit_[network_link];
    return (leaves_node_ ? fit_[network_relay] : 1) / host_crowding(query_.group, fit_);
  }

  // A ring passes through every domain of a tier, and takes fan - 1 steps in each.
  double ring_steps_on(double fan, double inside) const {
    return ring_steps(query_.op.kind, static_cast<int>(fan)) * std::max(1.0, ranks_ / (inside * fan));
  }

  Leg in_node(Algorithm algorithm, double fan) const {
    if (algorithm == Algorithm::ring)
      return {ring_share(query_.op.kind, query_.group.ranks) + fit_[own_slice] / ranks_, ring_steps_on(fan, 1),
              fit_[link]};
    if (algorithm == Algorithm::direct)
      return {is_send() ? 1 : (fan - 1 + fit_[direct_own_slice]) / ranks_, 0, fit_[direct_link]};
    // Each rank gives the switch its whole buffer to reduce, and then its reduced slice to broadcast.
    if (algorithm == Algorithm::in_switch) return {1 + 1 / fan, 2, fit_[switch_link]};
    // The tree is a chain within each host.
    const double chain = std::min<double>(fan, ranks_in_a_host);
    return {(2 * (fan - 1) + fit_[own_slice]) / fan, 2 * (chain - 1 + std::log2(fan / chain)),
            fit_[link] * fit_[network_tree]};
  }

  Leg between_nodes(Algorithm algorithm, double fan, double inside) const {
    if (algorithm == Algorithm::ring)
      return {ring_share(query_.op.kind, query_.group.ranks) / inside, ring_steps_on(fan, inside)};
    if (algorithm == Algorithm::direct) return {is_send() ? 1 : std::min(1.0, inside * (fan - 1) / ranks_), 1};
    // Two binary trees take half of the buffer each. With two domains, each is a single edge.
    return {std::min(fan - 1, 2.0) / inside, 2 * std::log2(fan), fit_[network_tree]};
  }

  // Small messages carry flags with their data and waste the link. Large ones use all of it, but wait for each step and
  // for their pipeline to fill. The cheaper way takes over gradually.
  double protocol_cost(Algorithm algorithm, double steps, double wire) const {
    constexpr double kib = 1024;
    constexpr double mib = kib * kib;
    const double filling = std::sqrt(fit_[fill] * wire);
    if (algorithm == Algorithm::in_switch) return fit_[switch_start] + filling;
    const double small = wire * (1 / fit_[small_link] - 1);
    const bool direct = algorithm == Algorithm::direct;
    const double waiting = direct ? fit_[direct_start] : fit_[large_start] + steps * fit_[large_hop];
    const double factor = direct ? fit_.curve(direct_protocol, slice(), 4 * kib, 4 * mib)
                                 : fit_.curve(protocol, slice(), 8 * kib, 64 * mib);
    const double large = (waiting * host_crowding(query_.group, fit_) + filling) * factor;
    return small * large / (small + large);
  }

  const Query& query_;
  const Fit& fit_;
  double bytes_;
  double ranks_;
  bool leaves_node_;
};

Estimate estimate(const Query& query, const Fit& fit) {
  if (query.group.ranks == 1) return {};
  const Collective collective(query, fit);
  const OpKind kind = query.op.kind;
  if (kind == OpKind::all_to_all || kind == OpKind::send) return collective.by(Algorithm::direct);
  if (kind != OpKind::all_reduce) return collective.by(Algorithm::ring);
  const Estimate best =
      std::ranges::min(collective.by(Algorithm::ring), collective.by(Algorithm::tree), {}, &Estimate::seconds);
  if (query.device.tiers[0].topology == Topology::mesh) return best;
  return std::ranges::min(best, collective.by(Algorithm::in_switch), {}, &Estimate::seconds);
}

}  // namespace
}  // namespace nccl

const KernelModel collective_model{
    .name = "collective",
    .parameters = nccl::parameters,
    .estimate = nccl::estimate,
    .fitted_on = {.small_messages = "launch hop small_link large_start large_hop direct_launch direct_peer "
                                    "direct_start network_start network_hop",
                  .large_messages = "link own_slice crowding fill switch_link switch_start direct_link "
                                    "direct_own_slice network_link network_fill network_tree network_relay",
                  .network = "network_link network_start network_hop network_fill network_tree network_relay"}};

double rate_in_node(const Query& query) {
  const Fit fit = collective_model.fit_on(query.device);
  const double reached = fit[nccl::link] / host_crowding(query.group, fit);
  return link_rate(query, 0) * std::min(1.0, reached / nccl::parameters.at(nccl::link).typical);
}

double host_crowding(const Footprint& group, const Fit& fit) {
  const double doublings = std::log2(std::clamp(group.fan[0], 2, ranks_in_a_host) / 2.0);
  return std::pow(fit[nccl::crowding], doublings);
}

}  // namespace streamsim
