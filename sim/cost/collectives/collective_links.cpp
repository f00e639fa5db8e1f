#include "cost/collectives/collective_links.h"

#include <algorithm>

#include "cost/kernel_model.h"
#include "cost/work.h"

namespace streamsim {

double allowed_sms(const Query& query, double usual) {
  return query.options.comm_sms > 0 ? query.options.comm_sms : usual;
}

double link_rate(const Query& query, std::size_t tier) {
  const std::vector<Tier>& tiers = query.device.tiers;
  const double rate = tiers[tier].rate().per_second;
  const int members = tiers[tier].devices / (tier == 0 ? 1 : tiers[tier - 1].devices);
  if (tiers[tier].topology == Topology::switched || members < 2) return rate;
  // A mesh has a link to each other member, and those that lead out of the group lie idle.
  return rate * std::min(1.0, (query.group.fan.at(tier) - 1.0) / (members - 1));
}

double fed_by_sms(const Query& query, std::size_t tier, double busy) {
  const double fastest = std::ranges::max(query.device.tiers, {}, &Tier::rate).rate().per_second;
  const double feed = fastest * allowed_sms(query, usual_comm_sms(query.device)) / usual_comm_sms(query.device);
  return busy * std::max(1.0, link_rate(query, tier) / feed);
}

Estimate transfer_estimate(const Query& query, double total, const ByTier& busy, const TransportLoad& load) {
  constexpr double bytes_that_fill_an_sm = 32 * 1024;
  constexpr double most_sms = 0.5;
  const double bytes = std::get<Transfer>(query.op.sizes).bytes.real();

  Estimate estimate{total, 2 * std::ranges::max(busy) > total ? Bound::link : Bound::latency};
  Demand& demand = estimate.demand;
  for (std::size_t tier = 0; tier < limits::tiers; ++tier) demand.links.at(tier) = std::min(1.0, busy.at(tier) / total);
  for (std::size_t tier = 0; query.op.kind == OpKind::send && tier < query.device.tiers.size(); ++tier)
    if (query.group.crosses(tier))
      demand.has_own_link = link_rate(query, tier) < query.device.tiers[tier].rate().per_second;
  demand.memory = std::min(1.0, load.memory_bytes / query.device.memory_bandwidth.per_second / total);
  demand.disturbance = demand.memory * load.interference * nccl_interference(query.device);
  const double sms = std::min(load.sms, std::max(1.0, bytes / bytes_that_fill_an_sm));
  demand.held_sms = std::min(most_sms, sms / query.device.sms);
  return estimate;
}

Estimate transfer_estimate(const Query& query, double total, const ByTier& busy) {
  constexpr double memory_bytes_per_link_byte = 2.5;  // each is staged in a buffer on its way
  const double sent = ring_share(query.op.kind, query.group.ranks) * std::get<Transfer>(query.op.sizes).bytes.real();
  return transfer_estimate(query, total, busy,
                           {allowed_sms(query, usual_comm_sms(query.device)), memory_bytes_per_link_byte * sent});
}

}  // namespace streamsim
