// The events of a serving run: requests arrive and are routed, steps start and end, and caches cross between pools.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "serving/pool.h"

namespace streamsim {

// What a request meets before a scheduler: an API server that is busy with one at a time, and a delay from its turn
// there.
struct FrontEnd {
  Time each;
  Time latency;
};

// Each request's times. One that is too long for the model or for a cache is rejected.
std::vector<RequestRecord> run_service(const ModelStep& step, std::span<ReplicaPool> pools, FrontEnd front_end);

}  // namespace streamsim
