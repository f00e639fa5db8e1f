#pragma once

// The questions that follow a plan's answer. Each plans again, with something changed.
#include "study/plan/evaluator.h"

namespace streamsim {

SlowerKernels with_slower_kernels(const Option& winner, const Evaluator& evaluator);

// `rivals` would have won but for the limits, and come nearest first.
std::vector<Saving> savings_on(const Option& winner, const std::vector<const Option*>& rivals,
                               const Evaluator& evaluator);

}  // namespace streamsim
