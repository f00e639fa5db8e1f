#pragma once

#include "graph/sizes.h"

namespace streamsim {

// What one rank of an expert-parallel group is given. These are expectations, so they need not be whole.
struct ExpertLoad {
  double rows = 0;            // pairs of a token and one of the rank's experts
  double active_experts = 0;  // that get at least one row, and so are read
  double local_experts = 0;   // that the rank holds
};

// The load of the rank with the most rows, which the whole group waits for.
ExpertLoad busiest_load(const Experts& layer);

}  // namespace streamsim
