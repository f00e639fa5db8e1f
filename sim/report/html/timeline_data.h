#pragma once

#include <cstddef>
#include <string>

#include "report/views.h"

namespace streamsim {

struct TimelineData {
  std::string json;      // the Timeline of assets/types.d.ts
  std::string left_out;  // sentences; empty where the page holds every operator
};

// The operators of each side, rank by rank, for as many ranks as fit. The rank that ends last is always there.
TimelineData timeline_data(const Sides& sides, std::size_t most_operators = 400'000);

}  // namespace streamsim
