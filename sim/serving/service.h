// The events of a serving run: requests arrive and are routed, steps start and end, and caches cross between pools.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "serving/pool.h"

namespace streamsim {

// Each request's times. One with more than `longest` tokens of input and output is rejected.
std::vector<RequestRecord> run_service(const ModelStep& step, std::span<ReplicaPool> pools, std::int64_t longest,
                                       Time request_time);

}  // namespace streamsim
