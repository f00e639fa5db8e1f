#pragma once

// Compares one stream with several at every point of a document's `sweep`, to find where overlap starts to pay.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/axes.h"
#include "study/compare/compare.h"
#include "study/study.h"

namespace streamsim {

struct ComparedPoint {
  Metric single;  // the two step times, with their ranges
  Metric multi;
  double speedup = 1;
  Range range;
  std::string schedule;  // the multi-stream one
  bool fits = false;
  Words warnings;
  std::optional<Diagnostic> error;  // why it could not run
  std::string description;          // from `describe`

  // The gain is there even at the low end of its range.
  bool pays() const { return !error && fits && range.low > 1; }
};

struct ComparedSweep {
  Axes axes;
  std::vector<ComparedPoint> points;  // one for each combination, in order
};

using DescribeComparison = std::function<std::string(const Scenario&, const Comparison&)>;

// Throws InputError where no point can run.
ComparedSweep compare_sweep(const Document& document, const RunOptions& options,
                            const DescribeComparison& describe = {}, const Monitor& monitor = {});

}  // namespace streamsim
