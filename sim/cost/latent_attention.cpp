#include "cost/kernel_model.h"
#include "cost/work.h"

namespace streamsim {
namespace {
Estimate estimate(const Query& query, const Fit& /*fit*/) { Estimate e = ideal_estimate(query); e.seconds *= 1.4; return e; }
}  // namespace
const KernelModel prefill_latent_model{"prefill_latent", {}, estimate};
const KernelModel decode_latent_model{"decode_latent", {}, estimate};
Work work_of(const LatentAttention&) { return {}; }
}  // namespace streamsim
