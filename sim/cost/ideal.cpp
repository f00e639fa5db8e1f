#include <algorithm>

#include "cost/estimate.h"
#include "cost/work.h"

namespace streamsim {
namespace {

Estimate ring_on_slowest_tier(const Query& query, const Transfer& transfer) {
  Estimate slowest;
  Bandwidth least{};
  for (std::size_t index = 0; index < query.device.tiers.size(); ++index) {
    const Tier& tier = query.device.tiers[index];
    if (!query.group.crosses(index) || (least > Bandwidth{} && tier.rate() > least)) continue;
    least = tier.rate();
    const double wire = ring_share(query.op.kind, query.group.ranks) * transfer.bytes.real() / tier.rate().per_second;
    const double latency = ring_steps(query.op.kind, query.group.ranks) * seconds(tier.latency);
    slowest = {wire + latency, wire >= latency ? Bound::link : Bound::latency};
    if (wire > 0) slowest.demand.links.at(index) = wire / slowest.seconds;
  }
  return slowest;
}

}  // namespace

Roofline Roofline::at_peak(const Work& work, const Device& device) {
  Roofline times{.memory = work.traffic().real() / device.memory_bandwidth.per_second};
  for (const DType dtype : all_dtypes) {
    if (work.mma_ops[dtype] > 0) times.matrix += work.mma_ops[dtype] / device.matrix_peak(dtype).per_second;
    if (work.vector_ops[dtype] > 0) times.vector += work.vector_ops[dtype] / device.vector_peak(dtype).per_second;
  }
  return times;
}

double Roofline::longest() const { return std::max({matrix, vector, memory}); }

Bound Roofline::bound() const {
  if (longest() == 0) return Bound::none;
  return matrix == longest() ? Bound::matrix : memory == longest() ? Bound::memory : Bound::vector;
}

Estimate ideal_estimate(const Query& query) {
  if (const auto* transfer = std::get_if<Transfer>(&query.op.sizes)) return ring_on_slowest_tier(query, *transfer);
  if (const auto* fused = std::get_if<FusedMatmul>(&query.op.sizes))
    return fused_estimate(query, *fused, ideal_estimate, 1);
  const Roofline times = Roofline::at_peak(query.work, query.device);
  const double total = times.longest();
  if (total == 0) return {};
  return {total, times.bound(), {.sms = std::max(times.matrix, times.vector) / total, .memory = times.memory / total}};
}

}  // namespace streamsim
