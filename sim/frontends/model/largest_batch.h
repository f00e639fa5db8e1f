#pragma once

#include "engine/analysis/memory.h"
#include "scenario/scenario.h"
#include "schedule/search/outcome.h"

namespace streamsim {

// The largest batch with which a step of inference fits, all else unchanged; 0 where none does. `outcome` and
// `memories` are those of the scenario's own batch, and `allowed` the rewrites that its search may use.
std::int64_t largest_batch(const Scenario& scenario, const std::vector<Rewrite>& allowed, const Outcome& outcome,
                           const std::vector<MemoryUse>& memories);

}  // namespace streamsim
