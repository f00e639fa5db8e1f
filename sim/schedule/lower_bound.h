#pragma once

#include "schedule/problem.h"

namespace streamsim {

// No schedule of the job ends sooner. With `within_pools`, none that keeps to the problem's streams.
Time lower_bound(const Problem& problem, bool within_pools);

}  // namespace streamsim
