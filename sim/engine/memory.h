#pragma once

#include "engine/timeline.h"

namespace streamsim {

struct MemoryUse {
  Rank rank = 0;
  Bytes weights;
  Bytes kv_cache;
  Bytes activations;  // at their peak, inputs included
  Bytes capacity;

  Bytes peak() const { return weights + kv_cache + activations; }
  bool fits() const { return peak() <= capacity; }
};

// From the lifetimes of the buffers on this timeline.
MemoryUse fullest_memory(const Job& job, const Timeline& timeline, Bytes capacity);

}  // namespace streamsim
