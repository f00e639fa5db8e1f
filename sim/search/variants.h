#pragma once

#include <vector>

#include "spec/scenario.h"

namespace streamsim {

// The rewritings that the search tries, besides the graph as it is written. Some may not apply to it.
std::vector<Rewrites> variants_to_try(const std::vector<Rewrite>& allowed, Effort effort);

// Smaller numbers of SMs to give to communication: it slows down, and takes less from the compute beside it.
std::vector<int> comm_sms_to_try(const Scenario& scenario);

}  // namespace streamsim
