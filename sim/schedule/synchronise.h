#pragma once

#include "schedule/problem.h"

namespace streamsim {

// The program with the fewest events that keeps every dependency: one wait for each edge between streams that is
// left when the dependencies and the streams' own orders are reduced transitively.
Program synchronise(const Job& job, const Schedule& schedule);

}  // namespace streamsim
