#pragma once

// A time that no schedule can beat. It is the greatest of the longest path, the load on the busiest pool of streams,
// and the load on the busiest shared resource. A search stops when it reaches it, and reports show the gap to it.

#include <span>
#include "schedule/problem.h"

namespace streamsim {

// No schedule of the job ends sooner. With `within_pools`, none that keeps to the problem's streams.
// Where micro-batches were left out, `times` is from times_run, and the bound is the whole step's.
Time lower_bound(const Problem& problem, bool within_pools, std::span<const std::int64_t> times = {});

}  // namespace streamsim
