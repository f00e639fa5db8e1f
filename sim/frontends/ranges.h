#pragma once

// How far a prediction may be off: a range that is meant to hold four measurements in five.
//
// The errors of one family of kernels are taken to move together, and those of different families to be independent. So
// each family adds its time on the critical path, times its held-apart error, in quadrature. A speedup is a ratio of
// two steps that share most of their kernels, and only what differs between them counts.

#include "frontends/result.h"

namespace streamsim {

// The mean absolute error to expect of the step's time, as a share of it.
double error_of(const Result& result);

// The same for single.makespan() / multi.makespan().
double error_of_speedup(const Result& single, const Result& multi);

}  // namespace streamsim
