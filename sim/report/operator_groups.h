#pragma once

#include <vector>

#include "report/views.h"

namespace streamsim {

struct OperatorSum {
  std::int64_t calls = 0;
  Time time;
  Time alone;
  double mma_ops = 0;
  double flops = 0;
  double hbm_bytes = 0;
  double sent_bytes = 0;
};

// The runs of one operator over all layers and parts. They may differ in shape, and the longest stands for all.
struct OperatorGroup {
  const TaskGraph* graph;
  Run longest;
  std::vector<OperatorSum> sides;

  const Operator& op() const { return graph->op(longest.task); }
};

// The costliest first.
std::vector<OperatorGroup> operator_groups(const Sides& sides, Rank rank);

}  // namespace streamsim
