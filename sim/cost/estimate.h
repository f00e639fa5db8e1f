#pragma once

// The two estimators, ideal and calibrated, and the question that they answer.

#include "cost/cost.h"
#include "graph/graph.h"

namespace streamsim {

struct Stack;

struct Query {
  const Operator& op;
  const Work& work;
  const Device& device;
  const Footprint& group;
  const CostOptions& options;
  const Stack* stack = nullptr;  // whose kernels run it; null for those of the device's calibration
};

struct Estimate {
  double seconds = 0;
  Bound bound = Bound::none;
  Demand demand;
};

// The seconds that some work keeps each unit of the device busy.
struct Roofline {
  double matrix = 0;
  double vector = 0;
  double memory = 0;

  static Roofline at_peak(const Work& work, const Device& device);
  double longest() const;
  Bound bound() const;
};

// At data-sheet peaks, so that it can be checked by hand.
Estimate ideal_estimate(const Query& query);

Estimate calibrated_estimate(const Query& query);

// Composes the estimates of a matmul and its collective.
Estimate fused_estimate(const Query& query, const FusedMatmul& sizes, Estimate (*estimate)(const Query&),
                        double slowdown);

}  // namespace streamsim
