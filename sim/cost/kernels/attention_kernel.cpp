// What all attention kernels share: blocks that each walk the keys for one tile of query rows.
#include "cost/kernels/attention_kernel.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "cost/work.h"

namespace streamsim {
namespace {

// The maximum at a high order, and the sum at order 1.
double norm(double order, std::initializer_list<double> terms) {
  const double largest = std::max(terms);
  double sum = 0;
  for (const double term : terms) sum += std::pow(term / largest, order);
  return largest * std::pow(sum, 1 / order);
}

double seconds_to_stream(double bytes, const AttentionKernel& kernel, const Device& device) {
  return bytes / device.memory_bandwidth.per_second / kernel.memory;
}

struct Traffic {
  double seconds = 0;
  double dram = 0;  // the part of them spent on DRAM
};

// The `evicted` part of the bytes comes from DRAM, however well it would fit in L2.
Traffic traffic_of(double bytes, double evicted, const AttentionKernel& kernel, const Device& device) {
  const double fits = device.l2.real() / bytes;
  const double kept = fits > 0 ? std::min(fits, 1 / (1 + std::pow(fits * kernel.cache_share, -4))) : 0;
  const double cached = kept * (1 - evicted / bytes);
  const double uncached = seconds_to_stream(bytes, kernel, device);
  return {uncached * (1 - cached + cached / kernel.cache), uncached * (1 - cached)};
}

// The blocks of some equal sequences.
struct Blocks {
  double count = 0;
  double rows = 0;
  double mean_keys = 0;
  double most_keys = 0;
  double key_seconds = 0;  // of one block's arithmetic on one SM
};

Blocks blocks_of(const Sequences& each, const AttentionKernel& kernel, const AttentionShape& shape,
                 const Device& device) {
  constexpr double narrowest_head = 64;  // narrower ones are padded
  const auto queries = static_cast<double>(each.q_len);
  const double rows_per_head = shape.gathered ? 1 : queries;
  const double rows = rows_per_head * (kernel.packs_heads ? shape.heads / shape.kv_heads : 1);
  const double rows_per_tile = rows / std::ceil(rows / kernel.tile_rows);
  const double ops_per_key =
      4 * std::max(shape.head_width, narrowest_head) * norm(4, {rows_per_tile, kernel.least_rows});
  const auto tile_queries = static_cast<std::int64_t>(std::min(rows_per_head, kernel.tile_rows));
  return {.count = static_cast<double>(each.count) * queries * shape.heads / rows_per_tile,
          .rows = rows_per_tile,
          .mean_keys = attended_pairs(each, shape.causal, shape.window) / queries,
          .most_keys = static_cast<double>(keys_read({1, tile_queries, each.kv_len}, shape.window)),
          .key_seconds = ops_per_key * device.sms / device.matrix_peak(shape.dtype).per_second / kernel.matrix};
}

// Sums over the sequences that a kernel takes.
struct Load {
  double share = 0;  // the largest of any sequence
  double blocks = 0;
  double keys_walked = 0;
  double sm_seconds = 0;
  double bytes = 0;
  double regathered_bytes = 0;
  double evicted_bytes = 0;  // of earlier tokens: all other layers have run since they were last read
};

Load load_of(const AttentionKernel& kernel, const AttentionShape& shape, const Device& device, Share share_of) {
  Load load;
  for (const Sequences& each : shape.sequences) {
    const double share = share_of(each);
    if (share == 0) continue;
    const Blocks blocks = blocks_of(each, kernel, shape, device);
    const auto queries = static_cast<double>(each.q_len);
    const double fetched =
        shape.gathered ? queries * blocks.mean_keys : static_cast<double>(keys_read(each, shape.window));
    const double distinct = std::min(fetched, static_cast<double>(each.kv_len));
    const double sequences = share * static_cast<double>(each.count);
    load.share = std::max(load.share, share);
    load.blocks += blocks.count;
    load.keys_walked += blocks.count * blocks.most_keys;
    load.sm_seconds +=
        share * blocks.count *
        (kernel.block + blocks.rows * kernel.row + (blocks.mean_keys + kernel.padding) * blocks.key_seconds);
    load.bytes += sequences * (queries * shape.query_bytes + distinct * shape.key_bytes);
    load.regathered_bytes += sequences * (fetched - distinct) * shape.key_bytes;
    if (!shape.is_warm) load.evicted_bytes += sequences * std::max(0.0, distinct - queries) * shape.key_bytes;
  }
  return load;
}

struct Walk {
  double seconds = 0;
  double splits = 1;
};

// A block's cached keys are split among SMs in proportion to its part of all the keys walked.
Walk longest_walk(const AttentionKernel& kernel, const AttentionShape& shape, const Device& device, Share share_of,
                  const Load& load) {
  Walk longest;
  for (const Sequences& each : shape.sequences) {
    const double share = share_of(each);
    if (share == 0) continue;
    const Blocks blocks = blocks_of(each, kernel, shape, device);
    const double cached = std::min(blocks.most_keys, static_cast<double>(each.kv_len - each.q_len + 1));
    const double fair = device.sms * blocks.most_keys / load.keys_walked;
    const double splits = std::max(1.0, std::min({fair, kernel.most_splits, cached / kernel.split_keys}));
    const double seconds =
        share * (kernel.block + blocks.most_keys / splits * (kernel.key + kernel.lone * blocks.key_seconds));
    longest = {std::max(longest.seconds, seconds), std::max(longest.splits, splits)};
  }
  return longest;
}

}  // namespace

Estimate run_attention(const AttentionKernel& kernel, const AttentionShape& shape, const Device& device, Share share) {
  const Load load = load_of(kernel, shape, device, share);
  if (load.blocks == 0) return {};
  const Walk walk = longest_walk(kernel, shape, device, share, load);
  const Traffic traffic = traffic_of(load.bytes, load.evicted_bytes, kernel, device);
  const double matrix = load.sm_seconds / device.sms;
  const double memory = traffic.seconds + seconds_to_stream(load.regathered_bytes, kernel, device) / kernel.cache;
  const double passes = kernel.extra_passes * seconds_to_stream(load.bytes, kernel, device);
  const double fixed = load.share * (kernel.launch + kernel.merge * (1 - 1 / walk.splits));
  const double busy = norm(kernel.overlap, {matrix, memory, walk.seconds}) + passes;
  const double total = fixed + busy;

  const bool waits = std::max(fixed, walk.seconds) > std::max(matrix, memory);
  const Bound bound = waits ? Bound::latency : matrix > memory ? Bound::matrix : Bound::memory;
  // Blocks differ in length and do not come in whole waves, so Demand::blocks stays 0.
  const double occupancy = std::min(1.0, load.blocks * walk.splits / device.sms);
  return {total, bound, {.sms = occupancy * busy / total, .memory = (traffic.dram + passes) / total}};
}

Estimate in_series(const Estimate& first, const Estimate& second) {
  const double total = first.seconds + second.seconds;
  if (total == 0) return {};
  const auto mean = [&](double Demand::* share) {
    return (first.demand.*share * first.seconds + second.demand.*share * second.seconds) / total;
  };
  return {total,
          first.seconds >= second.seconds ? first.bound : second.bound,
          {.sms = mean(&Demand::sms), .memory = mean(&Demand::memory)}};
}

Estimate whole_attention(const Estimate& core, const AttentionKernel& kernel, const AttentionShape& shape,
                         const Query& query) {
  constexpr double rope_launch = 2e-6;  // not fitted: no measurement tells it from the kernel's own
  Estimate whole = core;
  if (const double bytes = shape.rope_bytes * static_cast<double>(query_tokens(shape.sequences)); bytes > 0) {
    const Traffic traffic = traffic_of(bytes, 0, kernel, query.device);
    const double total = rope_launch + traffic.seconds;
    whole = in_series(
        core, {kernel.rope * total, Bound::memory, {.sms = traffic.seconds / total, .memory = traffic.dram / total}});
  }
  Roofline limit = Roofline::at_peak(query.work, query.device);
  limit.memory -= std::min(limit.memory, query.device.l2.real() / query.device.memory_bandwidth.per_second);
  if (limit.longest() > whole.seconds) return {limit.longest(), limit.bound(), whole.demand};
  return whole;
}

}  // namespace streamsim
