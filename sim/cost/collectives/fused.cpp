// A matmul and its collective as one kernel. It keeps the whole matmul's tiles, and pays for one launch.
#include <algorithm>

#include "cost/estimate.h"
#include "cost/work.h"

namespace streamsim {

// Each wave of tiles is exchanged while another is multiplied, so only one wave's worth of the shorter side shows.
Estimate fused_estimate(const Query& query, const FusedMatmul& sizes, Estimate (*estimate)(const Query&),
                        double slowdown) {
  constexpr double tile_elements = 128 * 256;
  constexpr double most_stages = 16;
  const Operator matmul{.kind = OpKind::matmul, .sizes = sizes.matmul};
  const Operator collective{.kind = collective_in(query.op.kind), .sizes = sizes.transfer};
  const Estimate multiply =
      estimate({matmul, *work_of(matmul, 1), query.device, query.group, query.options, query.stack});
  Estimate exchange =
      estimate({collective, *work_of(collective, query.group.ranks), query.device, query.group, query.options});
  if (exchange.seconds == 0) return multiply;
  exchange.seconds /= query.options.collective_speed;
  // The kernel reads and writes its peers' tiles in place, where NCCL would stage them in buffers of its own.
  constexpr double without_staging = 0.4;
  if (sizes.transfer.backend == Backend::nccl || sizes.transfer.backend == Backend::custom)
    exchange.demand.disturbance *= without_staging;

  // The matmul has all the SMs and the memory to itself once the exchange is over.
  const double free_sms = 1 - exchange.demand.held_sms;
  const double beside = slowdown * disturbed_by(exchange.demand.disturbance, multiply.demand) / free_sms;
  const double compute =
      query.options.uniform_slowdown
          ? multiply.seconds * *query.options.uniform_slowdown
          : std::min(multiply.seconds * beside, multiply.seconds + exchange.seconds * (1 - 1 / beside));
  const double tiles = static_cast<double>(sizes.matmul.m) * static_cast<double>(sizes.matmul.n) / tile_elements;
  const double stages = std::clamp(std::floor(tiles / (free_sms * query.device.sms)), 1.0, most_stages);
  const double pipelined = std::max(compute, exchange.seconds) + std::min(compute, exchange.seconds) / stages;

  Estimate fused{pipelined, compute >= exchange.seconds ? multiply.bound : exchange.bound, exchange.demand};
  fused.demand.sms = multiply.demand.sms * multiply.seconds / pipelined;
  fused.demand.memory = std::min(
      1.0, (multiply.demand.memory * multiply.seconds + exchange.demand.memory * exchange.seconds) / pipelined);
  fused.demand.disturbance *= exchange.seconds / pipelined;
  for (double& link : fused.demand.links) link *= exchange.seconds / pipelined;
  return fused;
}

}  // namespace streamsim
