#pragma once

// The parts of a report that a training pipeline has.

#include <vector>

#include "frontends/model/spec/parallel.h"
#include "frontends/summary.h"

namespace streamsim {

// A row of characters for each stage, which shows its passes and the bubble.
Page::Section pipeline_picture(const ParallelSpec& parallel, const Outcome& outcome);

Page::Section stage_memory(const Side& side, const std::vector<MemoryUse>& stages);

}  // namespace streamsim
