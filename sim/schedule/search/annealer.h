#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "schedule/policies/list_scheduler.h"

namespace streamsim {

// Lower is better, in picoseconds. It gets an order, and the plan that the list scheduler made of it.
using Score = std::function<double(const std::vector<TaskId>& order, const ListScheduler& plan)>;

struct Annealing {
  std::int64_t evaluations = 0;
  double first_temperature = 1;  // in mean task durations
  double good_enough = 0;        // stops at this score
  std::uint64_t seed = 0;
};

struct ScoredOrder {
  std::vector<TaskId> order;
  double score = 0;
};

// Simulated annealing over launch orders. Most moves undo a stream wait on the plan's critical path, as no other
// move can shorten it at once. `order` may hold only a window of the tasks; the rest then count as done.
ScoredOrder anneal(const Problem& problem, std::vector<TaskId> order, const Score& score_of, const Annealing& settings);

}  // namespace streamsim
