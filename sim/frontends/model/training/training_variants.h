#pragma once

#include <cstdint>
#include <vector>

#include "frontends/model/spec/model_step.h"
#include "schedule/search/variants.h"

namespace streamsim {

// The rewritings of a training step that the search tries, after the step as it is written. Each trial runs all the
// micro-batches, so there are about `trials` of them, and as many for the rewrites that its software makes anyway.
std::vector<Variant> training_variants(const ModelStep& step, const ScheduleSpec& schedule,
                                       const std::vector<Rewrite>& allowed, std::int64_t trials);

// Those that the step makes unless told otherwise: its software's, and the pairs that are the point of DualPipe.
std::vector<Rewrite> usual_rewrites(const ModelStep& step);

}  // namespace streamsim
