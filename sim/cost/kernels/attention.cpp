// Attention over a cache of keys and values: a decode kernel and a prefill kernel share out the batch.
#include <algorithm>
#include <cmath>

#include "cost/kernels/attention_parameters.h"
#include "cost/stacks.h"

namespace streamsim {
namespace {

AttentionShape shape_of(const Attention& sizes) {
  const auto heads = static_cast<double>(sizes.heads);
  const auto kv_heads = static_cast<double>(sizes.kv_heads);
  const auto width = static_cast<double>(sizes.head_dim);
  const double head_bytes = width * bits_of(widened(sizes.dtype)) / 8;
  const double key_bytes = 2 * kv_heads * width * bits_of(sizes.kv_dtype) / 8;
  const double rope = 2 * (heads + kv_heads) * head_bytes;
  const double cache_write = 2 * kv_heads * head_bytes + key_bytes;
  return {.sequences = sizes.sequences,
          .heads = heads,
          .kv_heads = kv_heads,
          .head_width = width,
          .key_bytes = key_bytes,
          .query_bytes = 2 * heads * head_bytes,
          .rope_bytes = sizes.with_rope_and_cache_write ? rope + cache_write : 0,
          .dtype = sizes.dtype,
          .kv_dtype = sizes.kv_dtype,
          .causal = sizes.causal,
          .window = sizes.window,
          .is_warm = sizes.with_rope_and_cache_write};
}

// Libraries change kernels somewhere between a few draft tokens and a full tile. A blend leaves no cliff there.
double prefill_share(const Sequences& each) {
  constexpr double full_tile = 128;
  constexpr double drafts = 8;  // the most that is_decode admits
  const auto queries = static_cast<double>(each.q_len);
  const double whole = std::min(full_tile, static_cast<double>(each.kv_len));
  if (queries > 1 && queries >= whole) return 1;
  return queries <= drafts ? 0 : std::log(queries / drafts) / std::log(whole / drafts);
}

double decode_share(const Sequences& each) { return 1 - prefill_share(each); }

AttentionKernel decode_kernel(const AttentionShape& shape, const Fit& fit) {
  AttentionKernel kernel = decode::kernel_for(shape, fit);
  if (shape.heads == shape.kv_heads) {  // with no heads to pack, libraries use another kernel
    kernel.launch *= fit[decode::ungrouped_launch];
    kernel.block *= fit[decode::ungrouped_block];
    kernel.row *= fit[decode::ungrouped_block];
    kernel.key *= fit[decode::ungrouped_key];
    kernel.most_splits = fit[decode::ungrouped_splits];
  }
  return kernel;
}

Estimate estimate_decode(const Query& query, const Fit& fit) {
  const AttentionShape shape = shape_of(std::get<Attention>(query.op.sizes));
  const AttentionKernel kernel = decode_kernel(shape, fit);
  return whole_attention(run_attention(kernel, shape, query.device), kernel, shape, query);
}

Estimate estimate_prefill(const Query& query, const Fit& fit) {
  const AttentionShape shape = shape_of(std::get<Attention>(query.op.sizes));
  const AttentionKernel kernel = prefill::kernel_for(shape, fit);
  const std::vector<double> decode_values = values_for(decode_attention_model, query);
  const AttentionKernel beside = decode_kernel(shape, {decode::parameters, decode_values});
  const Estimate both = in_series(run_attention(kernel, shape, query.device, prefill_share),
                                  run_attention(beside, shape, query.device, decode_share));
  return whole_attention(both, kernel, shape, query);
}

}  // namespace

const KernelModel prefill_attention_model{"prefill_attention", prefill::parameters, estimate_prefill,
                                          prefill::by_stack};
const KernelModel decode_attention_model{"decode_attention", decode::parameters, estimate_decode, decode::by_stack};

}  // namespace streamsim
