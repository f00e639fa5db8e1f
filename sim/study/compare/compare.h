#pragma once

#include "scenario/simulate.h"

namespace streamsim {

constexpr double largest_slowdown_tried = 10;

struct Comparison {
  Result single;
  Result multi;  // holds the candidates

  // How many times slower compute would have to run beside communication for the gain to vanish. Empty where there is
  // no gain, or no such slowdown.
  std::optional<double> break_even_slowdown;

  double speedup() const;
};

Comparison compare(const Scenario& scenario, const RunOptions& options = {});

}  // namespace streamsim
