#pragma once

#include <cstddef>
#include <string>

#include "report/views.h"

namespace streamsim {

struct TimelineData {
  std::string json;      // the Timeline of page/types.d.ts
  std::string left_out;  // sentences; empty where the page holds every operator
};

// The operators of each side, rank by rank, for as many ranks as fit. The rank that ends last is always there.
TimelineData timeline_data(const Sides& sides, std::size_t most_operators = 400'000);

// What an operator is sized by, such as "m 512, n 4096, k 4096, bf16". Otherwise its output's shape, if it has one.
std::string shape_of(const TaskGraph& graph, TaskId task);

}  // namespace streamsim
