#pragma once

// How much KV cache a replica has, and how much a sequence of some length takes.

#include <cstdint>
#include <string>
#include <vector>

#include "serving/step_times.h"

namespace streamsim {

constexpr std::int64_t page_tokens = 16;

// The bytes of cache that a sequence takes on one device. Windowed layers stop growing at the knee.
struct CacheCurve {
  std::int64_t knee = 0;
  double at_knee = 0;
  double slope_below = 0;
  double slope_above = 0;

  Bytes operator()(std::int64_t tokens) const;  // in whole pages
  std::int64_t longest_in(Bytes bytes) const;
};

// Of the device that has room for the fewest tokens. `memory.kv_cache` is its pool.
struct CacheSize {
  MemoryUse memory;
  CacheCurve curve;
  std::vector<std::string> warnings;  // of the fullest step
};

// Measures simulated steps, as a server does when it starts.
CacheSize size_cache(const StepTimes& times, const PoolSpec& pool, double memory_fraction, Bytes capacity);

}  // namespace streamsim
