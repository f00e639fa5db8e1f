// Attention over a compressed cache: expanded to a key and a value for each head, or absorbed into the queries.
#include <algorithm>

#include "cost/kernels/attention_parameters.h"
#include "cost/work.h"

namespace streamsim {
namespace {

// What the kernel is given in each form. Sizes are in elements.
struct Layout {
  std::int64_t key = 0;
  std::int64_t value = 0;
  std::int64_t token = 0;  // that it reads of one earlier token, over all heads
  DType dtype = DType::bf16;
  std::int64_t top_k = 0;
};

Layout layout_of(const LatentAttention& sizes) {
  const std::int64_t latent = checked_sum(sizes.kv_rank, sizes.rope_dim);
  if (sizes.absorbed) return {latent, sizes.kv_rank, latent, sizes.kv_dtype, sizes.top_k};
  // An expanded kernel scores every key, and masks those that were not picked.
  const std::int64_t key = checked_sum(sizes.nope_dim, sizes.rope_dim);
  return {key, sizes.v_dim, checked_product(sizes.heads, checked_sum(key, sizes.v_dim)), sizes.dtype, 0};
}

AttentionShape latent_shape_of(const LatentAttention& sizes) {
  const Layout layout = layout_of(sizes);
  const auto heads = static_cast<double>(sizes.heads);
  const auto widths = static_cast<double>(layout.key + layout.value);
  const double element = bits_of(widened(sizes.dtype)) / 8.0;
  const double rope = 2 * (heads + 1) * static_cast<double>(sizes.rope_dim) * element;
  const double cache_write =
      static_cast<double>(sizes.kv_rank + sizes.rope_dim) * (element + bits_of(sizes.kv_dtype) / 8.0);
  return {.sequences = sizes.sequences,
          .heads = heads,
          .kv_heads = sizes.absorbed ? 1 : heads,
          .head_width = widths / 2,
          .key_bytes = static_cast<double>(layout.token) * bits_of(layout.dtype) / 8,
          .query_bytes = heads * widths * element,
          .rope_bytes = sizes.with_rope_and_cache_write ? rope + cache_write : 0,
          .dtype = sizes.dtype,
          .kv_dtype = layout.dtype,
          .window = layout.top_k,
          .gathered = layout.top_k > 0,
          .is_warm = sizes.with_rope_and_cache_write};
}

Estimate estimate_absorbed(const Query& query, const Fit& fit) {
  const AttentionShape shape = latent_shape_of(std::get<LatentAttention>(query.op.sizes));
  const AttentionKernel kernel = decode::kernel_for(shape, fit);
  return whole_attention(run_attention(kernel, shape, query.device), kernel, shape, query);
}

Estimate estimate_expanded(const Query& query, const Fit& fit) {
  const AttentionShape shape = latent_shape_of(std::get<LatentAttention>(query.op.sizes));
  AttentionKernel kernel = prefill::kernel_for(shape, fit);
  if (is_narrow(shape.dtype)) {
    kernel.launch *= fit[prefill::narrow_launch];
    kernel.extra_passes = fit[prefill::quantise];
  }
  return whole_attention(run_attention(kernel, shape, query.device), kernel, shape, query);
}

}  // namespace

const KernelModel prefill_latent_model{"prefill_latent", prefill::latent_parameters, estimate_expanded,
                                       prefill::by_stack};
const KernelModel decode_latent_model{"decode_latent", decode::latent_parameters, estimate_absorbed, decode::by_stack};

Work work_of(const LatentAttention& attention) {
  constexpr double softmax_ops_per_pair = 4;
  const Layout layout = layout_of(attention);
  double pairs = 0;
  std::int64_t keys = 0;
  for (const Sequences& each : attention.sequences) {
    pairs += static_cast<double>(each.count) * attended_pairs(each, true, layout.top_k);
    const std::int64_t picked = layout.top_k == 0 ? each.kv_len : checked_product(each.q_len, layout.top_k);
    keys = checked_sum(keys, checked_product(each.count, std::min(each.kv_len, picked)));
  }
  pairs *= static_cast<double>(attention.heads);
  const std::int64_t tokens = query_tokens(attention.sequences);
  const DType activations = widened(attention.dtype);
  Work work{.read = bytes_of(checked_product(tokens, attention.heads, layout.key), activations) +
                    bytes_of(checked_product(keys, layout.token), layout.dtype),
            .write = bytes_of(checked_product(tokens, attention.heads, layout.value), activations)};
  if (attention.with_rope_and_cache_write) {
    const std::int64_t latents = checked_product(tokens, attention.kv_rank + attention.rope_dim);
    work.read += bytes_of(latents, activations);
    work.write += bytes_of(latents, attention.kv_dtype);
  }
  work.mma_ops[attention.dtype] = 2 * pairs * static_cast<double>(layout.key + layout.value);
  work.vector_ops[DType::fp32] = softmax_ops_per_pair * pairs;
  return work;
}

}  // namespace streamsim
