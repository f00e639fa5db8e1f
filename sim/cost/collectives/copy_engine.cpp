// Collectives as peer copies between symmetric buffers. The copy engines move the bytes, so no SM is held.
#include <array>
#include <cstdint>

#include "cost/collectives/collective_links.h"
#include "cost/work.h"

namespace streamsim {

namespace copy_engine {
namespace {

enum Name : std::uint8_t { start, link, interference };

// clang-format off
constexpr auto parameters = std::to_array<Parameter>({
    {"start", Parameter::seconds, 10e-6, 0.5e-6, 500e-6, "one round of copies, with the barrier that ends it"},
    {"link", Parameter::number, 0.82, 0.02, 1, "share of the link rate that a long copy reaches"},
    {"interference", Parameter::number, 1.1, 0.01, 10, "with compute, for each byte of memory traffic, against NCCL"},
});
// clang-format on

Estimate estimate(const Query& query, const Fit& fit) {
  const OpKind kind = query.op.kind;
  const double bytes = std::get<Transfer>(query.op.sizes).bytes.real();
  const double sent = ring_share(kind, query.group.ranks) * bytes;
  const double on_link = sent / (fit[link] * rate_in_node(query));
  // A copy cannot add, so a kernel then sums the slices that have arrived.
  const double summed = kind == OpKind::all_reduce || kind == OpKind::reduce_scatter ? bytes : 0;
  const double rounds = kind == OpKind::all_reduce ? 2 : 1;
  return transfer_estimate(query, rounds * fit[start] + on_link + summed / query.device.memory_bandwidth.per_second,
                           {on_link}, {0, 2 * sent + summed, fit[interference]});
}

}  // namespace
}  // namespace copy_engine

const KernelModel copy_engine_model{"copy_engine", copy_engine::parameters, copy_engine::estimate};

}  // namespace streamsim
