#pragma once

#include "cost/timing_model.h"
#include "frontends/model/spec/model_step.h"

namespace streamsim {

// What the timing model needs to know of a step's software.
SoftwareTiming software_timing(const ModelStep& step);

}  // namespace streamsim
