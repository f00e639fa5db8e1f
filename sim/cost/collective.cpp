#include "cost/kernel_model.h"
#include "cost/work.h"

namespace streamsim {
namespace {
Estimate estimate(const Query& query, const Fit& /*fit*/) { Estimate e = ideal_estimate(query); e.seconds *= 1.4; return e; }
}  // namespace
const KernelModel collective_model{"collective", {}, estimate};
const KernelModel custom_all_reduce_model{"custom_all_reduce", {}, estimate};
}  // namespace streamsim
