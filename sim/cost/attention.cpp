#include "cost/kernel_model.h"
#include "cost/work.h"

namespace streamsim {
namespace {
Estimate estimate(const Query& query, const Fit& /*fit*/) { Estimate e = ideal_estimate(query); e.seconds *= 1.4; return e; }
}  // namespace
const KernelModel prefill_attention_model{"prefill_attention", {}, estimate};
const KernelModel decode_attention_model{"decode_attention", {}, estimate};
}  // namespace streamsim
