#pragma once

// The parts of a report that a training pipeline has.

#include <vector>

#include "frontends/summary.h"

namespace streamsim {

// For each side, a row for each stage that shows its passes and the bubble. A side that is alone has it in characters
// too.
std::vector<Page::Section> pipeline_pictures(const Sides& sides);

Page::Section stage_memory(const Side& side, const std::vector<MemoryUse>& stages);

}  // namespace streamsim
