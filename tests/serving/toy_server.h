// A server whose times can be worked out by hand.
#pragma once

#include <cmath>
#include <string>

#include "scenario/document.h"
#include "serving/serve.h"
#include "support/scenarios.h"

namespace streamsim::testing {

// Every step takes 1 ms for each of two layers, and a token takes 1 KiB of cache.
inline Scenario toy(const std::string& requests, Settings settings = {}) {
  settings.insert(settings.begin(), "workload.requests=" + requests);
  return Document::from_text(R"(
cluster: {device: h100-sxm}
model: {layers: 2, hidden: 128, heads: 1, ffn: 128, vocab: 128}
workload: {phase: serve}
software: {name: plain}
timing:
  operators: {attention: {time: 0 s}, matmul: {time: 0 s}, rms_norm: {time: 0 s}, add: {time: 0 s}, silu: {time: 1 ms},
              mul: {time: 0 s}, rope: {time: 0 s}, reshape_and_cache: {time: 0 s}, embedding: {time: 0 s}}
)",
                             settings)
      .scenario();
}

inline ServingResult served(const std::string& requests, const Settings& settings = {}) {
  return serve(toy(requests, settings));
}

inline double in_ms(Time time) { return std::round(in_us(time) / 100) / 10; }

// With a cache of about 1,000 tokens.
inline Settings with_small_cache(Settings settings) {
  settings.emplace_back("workload.memory_fraction=0.0000122");
  return settings;
}

}  // namespace streamsim::testing
