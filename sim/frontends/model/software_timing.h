#pragma once

#include "cost/timing_model.h"
#include "frontends/model/spec/model_step.h"

namespace streamsim {

// What the timing model needs to know of a software stack. A hand-written graph has no phase.
SoftwareTiming software_timing(const Software& software, std::optional<Phase> phase, std::int64_t tokens = 0);

}  // namespace streamsim
