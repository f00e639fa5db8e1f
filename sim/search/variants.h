#pragma once

#include <vector>

#include "spec/scenario.h"

namespace streamsim {

// The rewritings that the search tries, besides the graph as it is written. Some may not apply to it.
std::vector<Rewrites> variants_to_try(const std::vector<Rewrite>& allowed, Effort effort);

// A training step's rewrites add up, so all that bear on it come first, and then changes of one.
std::vector<Rewrites> training_variants(const ParallelSpec& parallel, const std::vector<Rewrite>& allowed);

// Smaller numbers of SMs to give to communication: it slows down, and takes less from the compute beside it.
std::vector<int> comm_sms_to_try(const Scenario& scenario);

}  // namespace streamsim
