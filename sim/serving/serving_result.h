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
  Time started;  // when its prompt was first admitted
  Time placed;   // when it was first admitted to the pool that wrote its answer
  Time first_token;
  Time last_token;
  Time waited;  // in all queues
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  std::int64_t cached_tokens = 0;       // of the input, found in the prefix cache
  std::int64_t host_cached_tokens = 0;  // of those, in host memory
  int replica = 0;                      // that made its last token, within its pool
  int preemptions = 0;
  bool rejected = false;

  Time ttft() const { return first_token - arrival; }
  Time tpot() const { return {output_tokens > 1 ? (last_token - first_token).count / (output_tokens - 1) : 0}; }
};

// Steps of one batch, back to back, each a little longer than the one before.
struct StepRun {
  Time start;
  std::int64_t steps = 1;
  double first = 0;  // these two in seconds
  double growth = 0;
  std::int64_t decodes = 0;  // these four are summed over the dp ranks
  std::int64_t prompts = 0;
  std::int64_t prompt_tokens = 0;
  std::int64_t queued = 0;
  double cache_in_use = 0;  // on the fullest
  int batch = 0;            // of a pipeline

  Time start_of(std::int64_t step) const {
    const auto before = static_cast<double>(step);
    return start + from_seconds(before * (first + growth * (before - 1) / 2));
  }
  Time end() const { return start_of(steps); }
};

struct PoolUse {
  Bytes cache;                            // on each device
  std::int64_t cache_tokens = 0;          // that one dp rank can hold, as one sequence
  std::int64_t replica_cache_tokens = 0;  // that a replica can hold, in sequences of the workload's mean length
  double peak_cache = 0;                  // share of the cache in use, on the fullest rank
  double busy = 0;                        // share of the makespan
  double mean_batch = 0;                  // sequences in a step
  std::int64_t steps = 0;
  std::vector<std::vector<StepRun>> runs;  // by replica, where they were asked for
};

// Without the ramp at the start, and the drain at the end.
struct SteadyRates {
  double requests_per_s = 0;
  double output_tokens_per_s = 0;
  double tokens_per_s_per_device = 0;
  double tokens_per_s_per_user = 0;
  std::optional<double> price_per_million_tokens;
};

struct ServingResult : Resources {
  ModelFacts model;
  Time makespan;
  std::int64_t submitted = 0;
  std::int64_t completed = 0;
  std::int64_t rejected = 0;
  std::int64_t skipped = 0;  // of a trace, as they had failed
  std::int64_t peak_queue = 0;
  std::int64_t preemptions = 0;
  std::int64_t input_tokens = 0;  // these four are of completed requests
  std::int64_t cached_tokens = 0;
  std::int64_t host_cached_tokens = 0;
  std::int64_t output_tokens = 0;
  double output_tokens_per_s = 0;
  double requests_per_s = 0;
  double goodput_per_s = 0;                        // requests that meet the goals
  std::optional<double> price_per_million_tokens;  // of output
  bool overloaded = false;                         // requests arrive faster than they are served
  double front_end_busy = 0;                       // share of the makespan
  Percentiles ttft;
  Percentiles tpot;  // of requests with more than one output token
  Percentiles latency;
  Percentiles itl;  // of the gaps between tokens
  std::optional<SteadyRates> steady;
  std::size_t shown_pool = 0;  // whose `memory` this has
  Bytes set_aside;             // of `memory.workspace`, by the memory fraction
  Range makespan_range;        // these three are in seconds, and the last two of the means
  Range ttft_range;
  Range tpot_range;
  std::vector<PoolUse> pools;
  std::vector<RequestRecord> requests;

  // The share of the requests sent that meet the goals.
  double attainment() const { return goodput_per_s * seconds(makespan) / static_cast<double>(submitted); }
};

}  // namespace streamsim
