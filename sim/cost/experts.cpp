#include "cost/kernel_model.h"
#include "cost/work.h"

namespace streamsim {
namespace {
Estimate estimate(const Query& query, const Fit& /*fit*/) { Estimate e = ideal_estimate(query); e.seconds *= 1.4; return e; }
}  // namespace
const KernelModel experts_model{"experts", {}, estimate};
Work work_of(const Experts&) { return {}; }
}  // namespace streamsim
