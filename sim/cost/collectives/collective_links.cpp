// What all collectives share: the links that a group can use, and what it takes of its device.
#include "cost/collectives/collective_links.h"

#include <algorithm>

#include "cost/kernel_model.h"
#include "cost/work.h"

namespace streamsim {
namespace {

double allowed_sms(const Query& query) {
  return query.options.comm_sms > 0 ? query.options.comm_sms : usual_comm_sms(query.device);
}

}  // namespace

double link_rate(const Query& query, std::size_t tier) {
  const std::vector<Tier>& tiers = query.device.tiers;
  const double rate = tiers[tier].bandwidth.per_second;
  const int members = tiers[tier].devices / (tier == 0 ? 1 : tiers[tier - 1].devices);
  if (tiers[tier].topology == Topology::switched || members < 2) return rate;
  // A mesh has a link to each other member, and those that lead out of the group lie idle.
  return rate * std::min(1.0, (query.group.fan.at(tier) - 1.0) / (members - 1));
}

double fed_by_sms(const Query& query, std::size_t tier, double busy) {
  const double fastest = std::ranges::max(query.device.tiers, {}, &Tier::bandwidth).bandwidth.per_second;
  const double feed = fastest * allowed_sms(query) / usual_comm_sms(query.device);
  return busy * std::max(1.0, link_rate(query, tier) / feed);
}

Estimate transfer_estimate(const Query& query, double total, const ByTier& busy) {
  constexpr double memory_bytes_per_link_byte = 2.5;  // each is staged in a buffer on its way
  constexpr double bytes_that_fill_an_sm = 32 * 1024;
  constexpr double most_sms = 0.5;
  const double bytes = std::get<Transfer>(query.op.sizes).bytes.real();
  Estimate estimate{total, 2 * std::ranges::max(busy) > total ? Bound::link : Bound::latency};
  for (std::size_t tier = 0; tier < limits::tiers; ++tier)
    estimate.demand.links.at(tier) = std::min(1.0, busy.at(tier) / total);
  const double moved = memory_bytes_per_link_byte * ring_share(query.op.kind, query.group.ranks) * bytes;
  estimate.demand.memory = std::min(1.0, moved / query.device.memory_bandwidth.per_second / total);
  const double sms = std::min(allowed_sms(query), std::max(1.0, bytes / bytes_that_fill_an_sm));
  estimate.demand.held_sms = std::min(most_sms, sms / query.device.sms);
  return estimate;
}

}  // namespace streamsim
