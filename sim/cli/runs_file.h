#pragma once

#include <vector>

#include "cli/arguments.h"
#include "study/validate/read_runs.h"

namespace streamsim {

// The measured runs of every operand, once it is known that no output would overwrite a file that they read.
std::vector<MeasuredRun> runs_of(const Arguments& arguments);

}  // namespace streamsim
