#pragma once

#include <cstdint>

#include "frontends/model/spec/model_step.h"
#include "frontends/result.h"

namespace streamsim {

// The largest batch with which a step of inference fits, all else unchanged; 0 where none does. `result` is that of the
// step's own batch.
std::int64_t find_largest_batch(const Setup& setup, const ModelStep& step, const Result& result);

}  // namespace streamsim
