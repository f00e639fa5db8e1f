#pragma once

// A dataflow program may stand in a graph as one operator, whose time is that of its own simulation.

#include "core/text.h"
#include "frontends/graph/graph_spec.h"
#include "schedule/setup.h"

namespace streamsim {

struct PricedPrograms {
  Setup setup;  // whose registry now prices the `dataflow` operators
  Words warnings;
  int simulated = 0;
};

// Simulates each distinct program once, unless the registry has an estimator for them already.
PricedPrograms price_programs(const Setup& setup, const GraphSpec& graph, int jobs);

}  // namespace streamsim
