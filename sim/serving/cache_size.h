// How much KV cache a dp rank has, by its stack's own rule, and how much a sequence of some length takes.
#pragma once

#include <cstdint>
#include <optional>

#include "serving/step_time_cache.h"

namespace streamsim {

constexpr std::int64_t page_tokens = 16;

// The bytes of cache that a sequence takes on one device. Windowed layers stop growing at the knee.
struct CacheCurve {
  Bytes fixed;  // any recurrent state, and the half of a page that is empty on average
  std::int64_t knee = 0;
  Bytes below;  // these two for each token
  Bytes above;

  Bytes operator()(std::int64_t tokens) const;
  std::int64_t longest_in(Bytes bytes) const;
};

// Of the device that has room for the fewest tokens. `memory.kv_cache` is its pool.
struct CacheSize {
  MemoryUse memory;
  Bytes set_aside;  // the part of `memory.workspace` that the memory fraction keeps from the stack
  CacheCurve curve;
  Words warnings;  // of the fullest step
};

// Measures simulated steps, as a server does when it starts.
CacheSize size_cache(const StepSimulator& steps, StepTimeCache& known, const PoolSpec& pool,
                     std::optional<double> memory_fraction);

}  // namespace streamsim
