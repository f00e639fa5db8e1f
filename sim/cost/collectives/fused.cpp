#include <algorithm>
#include <cmath>

#include "cost/estimate.h"
#include "cost/work.h"

namespace streamsim {

// Each wave of output tiles is reduced while the next is multiplied, so only one wave's worth of the shorter side
// shows.
Estimate fused_estimate(const Query& query, const FusedMatmul& sizes, Estimate (*estimate)(const Query&),
                        double slowdown) {
  constexpr double tile_elements = 128 * 256;
  constexpr double most_stages = 16;
  const Operator matmul{.kind = OpKind::matmul, .sizes = sizes.matmul};
  const Operator reduce{.kind = OpKind::all_reduce, .sizes = sizes.transfer};
  const Estimate multiply = estimate({matmul, *work_of(matmul, 1), query.device, query.group, query.options});
  const Estimate exchange =
      estimate({reduce, *work_of(reduce, query.group.ranks), query.device, query.group, query.options});
  if (exchange.seconds == 0) return multiply;

  const double free_sms = 1 - exchange.demand.held_sms;
  const double compute = multiply.seconds * query.options.uniform_slowdown.value_or(slowdown / free_sms);
  const double tiles = static_cast<double>(sizes.matmul.m) * static_cast<double>(sizes.matmul.n) / tile_elements;
  const double stages = std::clamp(std::floor(tiles / (free_sms * query.device.sms)), 1.0, most_stages);
  const double pipelined = std::max(compute, exchange.seconds) + std::min(compute, exchange.seconds) / stages;
  Estimate fused{pipelined, compute >= exchange.seconds ? multiply.bound : exchange.bound, exchange.demand};
  fused.demand.sms = multiply.demand.sms * multiply.seconds / pipelined;
  fused.demand.memory = std::min(
      1.0, (multiply.demand.memory * multiply.seconds + exchange.demand.memory * exchange.seconds) / pipelined);
  for (double& link : fused.demand.links) link *= exchange.seconds / pipelined;
  return fused;
}

}  // namespace streamsim
