#pragma once

// The tiled attention kernel that ordinary and latent attention (MLA) share, for prefill and for decode.

#include <vector>

#include "cost/estimate.h"

namespace streamsim {

// Ordinary or latent attention, as a tiled kernel sees it.
struct AttentionShape {
  const std::vector<Sequences>& sequences;
  double heads = 1;
  double kv_heads = 1;
  double head_width = 1;   // the mean of a key's and a value's
  double key_bytes = 0;    // of one token's keys and values, over all heads
  double query_bytes = 0;  // of one token's queries and results, over all heads
  double rope_bytes = 0;   // that rope and the cache write move for one token; 0 where they are left out
  DType dtype = DType::bf16;
  DType kv_dtype = DType::bf16;
  bool causal = true;
  std::int64_t window = 0;  // the most keys that a query sees; 0 for all
  bool gathered = false;    // each query picks its own, so queries share no tile
  bool is_warm = false;     // run again and again, as in a benchmark, so that earlier tokens may still be in L2
};

// How one kernel performs on one device. Times are in seconds, and rates are shares of the data sheet.
struct AttentionKernel {
  double launch = 0;

  bool packs_heads = false;  // the heads that share keys are rows of one tile
  double tile_rows = 1;
  double least_rows = 1;
  double padding = 0;  // keys that a block scores in vain
  double block = 0;
  double row = 0;
  double matrix = 1;

  double key = 0;   // a block's time for a key, however few its rows
  double lone = 0;  // a block's time with an SM to itself, over its share of a full device's
  double split_keys = 1;
  double most_splits = 1;
  double merge = 0;

  double memory = 1;
  double cache = 1;
  double cache_share = 1;
  double extra_passes = 0;  // over the operands, before the kernel proper

  double overlap = 1;  // the order of the norm that joins arithmetic, traffic and the longest block
  double rope = 1;     // the share of rope and the cache write that a call includes
};

// How much of a sequence a kernel takes, from 0 to 1.
using Share = double (*)(const Sequences&);

Estimate run_attention(
    const AttentionKernel& kernel, const AttentionShape& shape, const Device& device,
    Share share = [](const Sequences&) { return 1.0; });

Estimate in_series(const Estimate& first, const Estimate& second);

// Adds rope and the cache write where the shape has them, and holds the sum to the physical limit.
Estimate whole_attention(const Estimate& core, const AttentionKernel& kernel, const AttentionShape& shape,
                         const Query& query);

}  // namespace streamsim
