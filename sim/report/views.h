#pragma once

// What several reports ask of a result.

#include <string>
#include <string_view>
#include <vector>

#include "core/text.h"
#include "frontends/summary.h"
#include "scenario/scenario.h"

namespace streamsim {

// The runs on a simulated rank that are not views, in the written order.
std::vector<Run> kernels_on(const Outcome& outcome, int rank);
inline Time duration_of(const Run& run) { return run.span->end - run.span->start; }

std::string describe(const SimulatedRank& rank, const std::string& name);  // "<name> (stands for 8 ranks)"
std::string target_of(const Step& step, const Outcome& outcome);

Words warnings_of(const Sides& sides);  // each once

// A sentence for each side whose memory does not fit.
Words shortfall_of(const MemoryUse& memory, std::string_view label = "");
Words shortfalls_of(const Sides& sides);

}  // namespace streamsim
