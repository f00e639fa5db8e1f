#pragma once

#include <functional>

#include "graph/passes/fusion_mode.h"
#include "graph/workload.h"

namespace streamsim {

// Joins pointwise operators and reductions into kernels, block by block, and notes each pair that it leaves apart.
// `timed_apart` names the operators whose times come from elsewhere, which must stay as they are.
void fuse_kernels(Workload& workload, Fusion fusion, const std::function<bool(const Operator&)>& timed_apart);

}  // namespace streamsim
