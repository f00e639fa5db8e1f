#pragma once

#include <vector>

#include "scenario/scenario.h"

namespace streamsim {

// The rewritings that the search tries, besides the graph as it is written. Some may not apply to it.
std::vector<Rewrites> variants_to_try(const std::vector<Rewrite>& allowed, Effort effort);

struct Variant {
  Rewrites rewrites;
  bool tries_fewer_sms = true;
};

// The graph as it is written, and then its rewritings. Each trial of a training step runs all its micro-batches, so it
// keeps to about `trials` of them, and as many for the rewrites that its software makes anyway.
std::vector<Variant> affordable_variants(const Scenario& scenario, const std::vector<Rewrite>& allowed,
                                         std::int64_t trials);

// Smaller numbers of SMs to give to communication: it slows down, and takes less from the compute beside it.
std::vector<int> comm_sms_to_try(const Scenario& scenario);

}  // namespace streamsim
