#pragma once

// The cost of every task of a graph. It applies given times, overrides and registered estimators, and asks the timing
// model for the rest.

#include <string>
#include <vector>

#include "cost/cost.h"
#include "cost/timing_model.h"
#include "graph/task_graph.h"

namespace streamsim {

// Each distinct operator priced once for each footprint of its placement.
class CostTable {
 public:
  CostTable(const TaskGraph& graph, const TimingModel& timing, const CostOptions& options = {});
  explicit CostTable(std::vector<Cost> costs);  // by operator, for a graph whose placements have one footprint each

  const Cost& of(const Task& task, int footprint) const { return costs_[first_[task.op] + footprint]; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::vector<Cost> costs_;
  std::vector<std::size_t> first_;
  std::vector<std::string> warnings_;
};

}  // namespace streamsim
