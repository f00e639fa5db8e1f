#pragma once

// A rank's memory over a timeline. An activation is live from the start of its first user to the end of its last, so
// the peak depends on the schedule. Every other buffer is live throughout.

#include <functional>

#include "engine/timeline.h"

namespace streamsim {

struct MemoryUse {
  Rank rank = 0;
  Bytes weights;
  Bytes kv_cache;
  Bytes activations;  // at their peak, inputs included
  Bytes gradients;
  Bytes optimizer;
  Bytes workspace;
  Bytes capacity;

  Bytes peak() const { return weights + kv_cache + activations + gradients + optimizer + workspace; }
  Bytes headroom() const { return capacity - peak(); }
  bool fits() const { return peak() <= capacity; }
};

struct MemoryProfile {
  MemoryUse use;
  std::vector<std::pair<Time, Bytes>> activations;  // from each time on
};

MemoryProfile memory_on(const Job& job, const Timeline& timeline, int rank);

// Of every simulated rank in turn, which is far quicker than asking for each.
void for_each_profile(const Job& job, const Timeline& timeline,
                      const std::function<void(int rank, const MemoryProfile&)>& visit);

// By simulated rank.
std::vector<MemoryUse> memory_of_each(const Job& job, const Timeline& timeline, Bytes capacity);
MemoryUse fullest(const std::vector<MemoryUse>& ranks);

// By what factor the cache and the activations could grow on every rank, and still fit.
double room_to_grow(const std::vector<MemoryUse>& ranks);

}  // namespace streamsim
