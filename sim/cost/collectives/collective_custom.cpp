// The all-reduce of inference servers: one kernel that reads its peers' memory, and NCCL for what does not fit in it.
#include <algorithm>
#include <cmath>

#include "cost/collectives/collective_links.h"
#include "cost/kernel_model.h"
#include "cost/work.h"

namespace streamsim {
namespace custom_all_reduce {
namespace {

enum Name : std::uint8_t { launch, peer, start, one_shot, second_round, two_shot, limit, fallback };

// clang-format off
constexpr auto parameters = std::to_array<Parameter>({
    {"launch", Parameter::seconds, 3.5e-6, 0.3e-6, 200e-6, "the shortest all-reduce, in a CUDA graph"},
    {"peer", Parameter::seconds, 0.12e-6, 0.005e-6, 20e-6, "what each peer adds to it"},
    {"start", Parameter::number, 1, 0.6, 1.6, "factor on both, by bytes from 1 KiB to 256 KiB", 5},
    {"one_shot", Parameter::number, 0.65, 0.02, 1, "share of the link rate when each rank reads every whole buffer"},
    {"second_round", Parameter::seconds, 22e-6, 0.5e-6, 500e-6, "what it adds to reduce a slice each and then gather them"},
    {"two_shot", Parameter::number, 0.7, 0.02, 1, "share of the link rate in those two rounds"},
    {"limit", Parameter::number, 8e6, 1, 1e9, "bytes at which NCCL takes over"},
    {"fallback", Parameter::number, 1, 0.5, 2, "factor on NCCL's time there, for 2, 4 and 8 ranks", 3},
});
// clang-format on

// Seconds in all, and of those on the link.
struct Timing {
  double total;
  double busy;
};

Timing own_kernel(const Query& query, const Fit& fit, double bytes) {
  constexpr double kib = 1024;
  const int peers = query.group.ranks - 1;
  const double fixed = (fit[launch] + fit[peer] * peers) * fit.curve(start, bytes, kib, 256 * kib);
  const double one_buffer =
      bytes / link_rate(query, 0) * host_crowding(query.group, collective_model.fit_on(query.device));
  const auto sending = [&](double buffers, double extra) {
    return Timing{fixed + extra + fed_by_sms(query, 0, buffers * one_buffer), buffers * one_buffer};
  };
  return std::ranges::min(sending(peers / fit[one_shot], 0),
                          sending(ring_share(OpKind::all_reduce, query.group.ranks) / fit[two_shot], fit[second_round]),
                          {}, &Timing::total);
}

Estimate estimate(const Query& query, const Fit& fit) {
  const Estimate nccl = collective_model.estimate(query, collective_model.fit_on(query.device));
  const int ranks = query.group.ranks;
  if (query.op.kind != OpKind::all_reduce || ranks == 1 || query.group.leaves_node()) return nccl;

  const double bytes = std::get<Transfer>(query.op.sizes).bytes.real();
  const Timing own = own_kernel(query, fit, bytes);
  const double at_link_rate = bytes / link_rate(query, 0);
  const double handed_over = std::max(nccl.seconds * fit.curve(fallback, ranks, 2, ranks_in_a_host), at_link_rate);
  // Servers differ in where they hand over, so the two are blended for an octave on either side.
  const double weight = 1 / (1 + std::pow(bytes / fit[limit], 3));
  const double total = std::pow(own.total, weight) * std::pow(handed_over, 1 - weight);
  return transfer_estimate(query, total, {total * std::lerp(nccl.demand.links[0], own.busy / own.total, weight)});
}

}  // namespace
}  // namespace custom_all_reduce

const KernelModel custom_all_reduce_model{
    .name = "custom_all_reduce",
    .parameters = custom_all_reduce::parameters,
    .estimate = custom_all_reduce::estimate,
    .fitted_on = {.small_messages = "launch peer start", .large_messages = "second_round two_shot limit fallback"}};

}  // namespace streamsim
