#pragma once

#include "simulation/simulate.h"

namespace streamsim {

struct Comparison {
  Result single;
  Result multi;  // holds the candidates

  double speedup() const;
};

Comparison compare(const Scenario& scenario, const RunOptions& options = {});

}  // namespace streamsim
