#pragma once

// What a serving run gives: each request's times, and their statistics.

#include <cstdint>
#include <optional>
#include <vector>

#include "core/units.h"
#include "frontends/model/model_facts.h"
#include "frontends/result.h"

namespace streamsim {

struct Percentiles {
  Time mean;
  Time p50;
  Time p90;
  Time p99;
};

struct RequestRecord {
  Time arrival;
  Time first_token;
  Time last_token;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  std::int64_t cached_tokens = 0;  // of the input, found in the prefix cache
  int replica = 0;                 // that made its last token, within its pool
  int preemptions = 0;
  bool rejected = false;

  Time ttft() const { return first_token - arrival; }
  Time tpot() const { return {output_tokens > 1 ? (last_token - first_token).count / (output_tokens - 1) : 0}; }
};

struct PoolUse {
  std::int64_t cache_tokens = 0;  // that a replica can hold, as one sequence
  double peak_cache = 0;          // share of the cache in use, on the fullest replica
  double busy = 0;                // share of the makespan
  double mean_batch = 0;          // sequences in a step
  std::int64_t steps = 0;
};

struct ServingResult : Resources {
  ModelFacts model;
  Time makespan;
  std::int64_t submitted = 0;
  std::int64_t completed = 0;
  std::int64_t rejected = 0;
  std::int64_t preemptions = 0;
  std::int64_t input_tokens = 0;  // these three are of completed requests
  std::int64_t cached_tokens = 0;
  std::int64_t output_tokens = 0;
  double output_tokens_per_s = 0;
  double requests_per_s = 0;
  double goodput_per_s = 0;                        // requests that meet the goals
  std::optional<double> price_per_million_tokens;  // of output
  bool overloaded = false;                         // requests arrive faster than they are served
  Percentiles ttft;
  Percentiles tpot;  // of requests with more than one output token
  Percentiles latency;
  Range makespan_range;  // these three are in seconds, and the last two of the means
  Range ttft_range;
  Range tpot_range;
  std::vector<PoolUse> pools;
  std::vector<RequestRecord> requests;
};

}  // namespace streamsim
