#include <algorithm>
#include <cmath>

#include "cost/estimate.h"
#include "cost/work.h"

namespace streamsim {
namespace {

double comm_sms(const Query& query) {
  return query.options.comm_sms > 0 ? query.options.comm_sms : query.device.calibration.comm_sms;
}

struct Algorithm {
  std::array<double, limits::tiers> wire{};  // seconds on each tier, which work side by side
  double latency = 0;

  double seconds() const { return latency + std::ranges::max(wire); }
};

// Each tier carries what the tiers inside it have not yet reduced. A ring pays a latency for each rank, a tree for
// each level.
Algorithm hierarchical(const Query& query, double bytes, bool tree) {
  Algorithm algorithm;
  const OpKind kind = query.op.kind;
  double inside = 1;
  for (std::size_t index = 0; index < query.device.tiers.size(); ++index) {
    const Tier& tier = query.device.tiers[index];
    const int fan = query.group.fan.at(index);
    if (fan == 1) continue;
    const double share = kind == OpKind::all_to_all ? inside * (fan - 1) / query.group.ranks
                                                    : (tree ? 2 : ring_share(kind, fan)) / inside;
    const double steps = kind == OpKind::all_to_all ? 1 : tree ? 2 * std::log2(fan) : ring_steps(kind, fan);
    const double sms_can_feed =
        query.device.tiers[0].bandwidth.per_second * comm_sms(query) / query.device.calibration.comm_sms;
    algorithm.wire.at(index) =
        share * bytes / (std::min(tier.bandwidth.per_second, sms_can_feed) * query.device.calibration.link_efficiency);
    algorithm.latency += steps * seconds(tier.latency);
    inside *= fan;
  }
  return algorithm;
}

Estimate collective(const Query& query, const Transfer& transfer) {
  constexpr double memory_bytes_per_link_byte = 2.5;
  if (query.group.ranks == 1) return {};
  const Calibration& fit = query.device.calibration;
  Algorithm best = hierarchical(query, transfer.bytes.real(), false);
  if (query.op.kind == OpKind::all_reduce)
    best = std::ranges::min(best, hierarchical(query, transfer.bytes.real(), true), {}, &Algorithm::seconds);
  Estimate estimate{fit.collective_launch + best.seconds()};
  estimate.bound = 2 * std::ranges::max(best.wire) > estimate.seconds ? Bound::link : Bound::latency;
  for (std::size_t tier = 0; tier < limits::tiers; ++tier)
    estimate.demand.links.at(tier) = best.wire.at(tier) / estimate.seconds;
  const double moved =
      memory_bytes_per_link_byte * ring_share(query.op.kind, query.group.ranks) * transfer.bytes.real();
  estimate.demand.memory = std::min(1.0, moved / query.device.memory_bandwidth.per_second / estimate.seconds);
  estimate.demand.held_sms = std::min(0.5, comm_sms(query) / query.device.sms);
  return estimate;
}

}  // namespace

Estimate calibrated_estimate(const Query& query) {
  if (const auto* transfer = std::get_if<Transfer>(&query.op.sizes)) return collective(query, *transfer);
  const Calibration& fit = query.device.calibration;
  if (const auto* fused = std::get_if<FusedMatmul>(&query.op.sizes))
    return fused_estimate(query, *fused, calibrated_estimate, fit.overlap_slowdown);
  Roofline times = Roofline::at_peak(query.work, query.device);
  times.matrix /= query.op.kind == OpKind::attention ? fit.attention_efficiency : fit.matrix_efficiency;
  times.vector /= fit.vector_efficiency;
  times.memory /= fit.memory_efficiency;
  const double total = fit.launch + times.longest();
  return {total,
          times.longest() < fit.launch ? Bound::latency : times.bound(),
          {.sms = times.longest() / total, .memory = times.memory / total}};
}

}  // namespace streamsim
