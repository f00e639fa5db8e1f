#pragma once

#include <optional>

#include "core/text.h"
#include "scenario/scenario.h"

namespace streamsim {

struct PricedPrograms {
  Scenario scenario;  // whose registry now prices its `dataflow` operators
  Words warnings;
  int simulated = 0;
};

// Simulates the programs that stand as operators in a graph, once for each fingerprint. Empty where there are none, or
// where they have an estimator already.
std::optional<PricedPrograms> price_programs(const Scenario& scenario, int jobs);

}  // namespace streamsim
