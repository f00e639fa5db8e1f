// Collectives in the switch (NVLS, NVLink SHARP), by multimem loads and stores. The switch sums and copies, so a rank's
// SMs touch only its own slice, and a few of them fill the link.
#include <algorithm>
#include <array>
#include <cstdint>

#include "cost/collectives/collective_links.h"

namespace streamsim {

namespace multimem {
namespace {

enum Name : std::uint8_t { launch, link, sm_rate, sms, interference };

// clang-format off
constexpr auto parameters = std::to_array<Parameter>({
    {"launch", Parameter::seconds, 13.08e-6, 0.5e-6, 200e-6, "the shortest one, with a barrier before and after it"},
    {"link", Parameter::number, 0.677, 0.02, 1, "share of the link rate that a long one reaches"},
    {"sm_rate", Parameter::number, 11.19, 0.5, 200, "GB/s of a rank's own slice that one SM reduces and stores"},
    {"sms", Parameter::number, 8, 1, 256, "SMs that it holds"},
    {"interference", Parameter::number, 3, 0.01, 10, "with compute, for each byte of memory traffic, against NCCL"},
});
// clang-format on

Estimate estimate(const Query& query, const Fit& fit) {
  const double ranks = query.group.ranks;
  const double bytes = std::get<Transfer>(query.op.sizes).bytes.real();
  // An all-reduce gives the switch the whole buffer to sum, and then the summed slice to hand out.
  const bool is_all_reduce = query.op.kind == OpKind::all_reduce;
  const double on_link = bytes * (is_all_reduce ? 1 + 1 / ranks : 1) / (fit[link] * link_rate(query, 0));
  const double held = allowed_sms(query, fit[sms]);
  const double on_sms = bytes / ranks / (held * fit[sm_rate] * 1e9);
  return transfer_estimate(query, fit[launch] + std::max(on_link, on_sms), {on_link},
                           {held, bytes * (is_all_reduce ? 2 : 1 + 1 / ranks), fit[interference]});
}

}  // namespace
}  // namespace multimem

const KernelModel multimem_model{.name = "multimem",
                                 .parameters = multimem::parameters,
                                 .estimate = multimem::estimate,
                                 .fitted_on = {.small_messages = "launch", .large_messages = "link sm_rate"}};

}  // namespace streamsim
