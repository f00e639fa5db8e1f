#pragma once

// What a scenario with `phase: serve` adds: requests, pools of replicas and latency goals. serving/ runs it.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "frontends/model/spec/parallel.h"
#include "hardware/device.h"

namespace streamsim {

struct ServedRequest {
  Time arrival;
  std::int64_t input_tokens = 1;
  std::int64_t output_tokens = 1;
  std::vector<std::int64_t> prefix_blocks;  // prompts whose blocks up to one have equal ids are equal that far
};

// Uniform from `least` to `most`, or, where there is a `mean`, log-normal and cut off at those.
struct Lengths {
  std::int64_t least = 1;
  std::int64_t most = 1;
  std::optional<double> mean;
  double deviation = 0;
};

// A trace, or `count` drawn requests. With no rate and no concurrency, drawn requests arrive all at once.
struct RequestsSpec {
  std::shared_ptr<const std::vector<ServedRequest>> trace;  // in order of arrival, from time 0
  std::int64_t skipped = 0;                                 // requests of the trace that had failed
  std::int64_t block_tokens = 512;                          // of each of a request's prefix_blocks
  double rate_scale = 1;
  std::int64_t count = 0;
  Lengths input_tokens;
  Lengths output_tokens;
  std::int64_t shared_prefix = 0;  // tokens that every prompt starts with
  std::optional<double> rate;      // a second
  std::optional<std::int64_t> concurrency;
  std::uint64_t seed = 0;
};

// Equal replicas.
struct PoolSpec {
  Cluster cluster;  // of one replica
  ParallelSpec parallel;
  int replicas = 1;
  std::int64_t max_batch = 1;  // these two are for a step of each of the layout's dp groups
  std::int64_t max_batch_tokens = 1;

  int devices() const { return replicas * parallel.devices(); }
};

enum class Router : std::uint8_t { least_loaded, round_robin, prefix_aware };
inline constexpr std::array<std::string_view, 3> router_names{"least_loaded", "round_robin", "prefix_aware"};

// Host memory that a replica keeps evicted prefixes in.
struct HostCache {
  Bytes capacity;
  Bandwidth bandwidth;
};

struct ServingSpec {
  RequestsSpec requests;
  std::vector<PoolSpec> pools;            // one that does everything, or one for prefill and one for decode
  std::optional<double> memory_fraction;  // by the software's rule
  std::optional<HostCache> host_cache;
  bool prefix_cache = true;
  Router router = Router::least_loaded;
  std::optional<Time> ttft_goal;  // that a request must meet to count as goodput
  std::optional<Time> tpot_goal;

  int devices() const { return pools.front().devices() + (pools.size() > 1 ? pools.back().devices() : 0); }
};

}  // namespace streamsim
