#include "cost/work.h"

#include <algorithm>
#include <tuple>

#include "core/overloaded.h"

namespace streamsim {

double attended_pairs(const Sequences& sequence, bool causal, std::int64_t window) {
  const auto keys = static_cast<double>(sequence.kv_len);
  const auto queries = static_cast<double>(sequence.q_len);
  const double reach = window == 0 ? keys : std::min(keys, static_cast<double>(window));
  if (!causal) return queries * reach;
  const auto pairs_up_to = [&](double position) {
    const double growing = std::min(position, reach);
    return growing * (growing + 1) / 2 + (position - growing) * reach;
  };
  return pairs_up_to(keys) - pairs_up_to(keys - queries);
}

std::int64_t keys_read(const Sequences& sequence, std::int64_t window) {
  return window == 0 ? sequence.kv_len : std::min(sequence.kv_len, window + sequence.q_len - 1);
}

Work work_of(const Matmul& matmul) {
  const auto [batch, m, n, k] = std::tuple(matmul.batch, matmul.m, matmul.n, matmul.k);
  Work work{.read = bytes_of(checked_product(batch, m, k), matmul.input_dtype) +
                    bytes_of(checked_product(batch, k, n), matmul.weight_dtype) +
                    Bytes{batch * k * n}.scaled(matmul.scale_bytes),
            .write = bytes_of(checked_product(batch, m, n), widened(matmul.input_dtype))};
  if (matmul.adds_to) std::tie(work.write, work.update) = std::pair(Bytes{}, bytes_of(batch * m * n, *matmul.adds_to));
  work.mma_ops[matmul.dtype] = 2.0 * static_cast<double>(batch * m) * static_cast<double>(n) * static_cast<double>(k);
  return work;
}

Work work_of(const Attention& attention) {
  constexpr double softmax_ops_per_pair = 4;
  double pairs = 0;
  std::int64_t keys = 0;
  for (const Sequences& each : attention.sequences) {
    pairs += static_cast<double>(each.count) * attended_pairs(each, attention.causal, attention.window);
    keys = checked_sum(keys, checked_product(each.count, keys_read(each, attention.window)));
  }
  pairs *= static_cast<double>(attention.heads);
  const std::int64_t tokens = query_tokens(attention.sequences);
  const std::int64_t cached_width = checked_product(2, attention.kv_heads, attention.head_dim);
  const DType activations = widened(attention.dtype);
  const Bytes queries = bytes_of(checked_product(tokens, attention.heads, attention.head_dim), activations);
  Work work{.read = queries + bytes_of(checked_product(keys, cached_width), attention.kv_dtype), .write = queries};
  if (attention.with_rope_and_cache_write) {
    work.read += bytes_of(checked_product(tokens, cached_width), activations);
    work.write += bytes_of(checked_product(tokens, cached_width), attention.kv_dtype);
  }
  work.mma_ops[attention.dtype] = 4 * pairs * static_cast<double>(attention.head_dim);
  work.vector_ops[DType::fp32] = softmax_ops_per_pair * pairs;
  return work;
}

Work work_of(OpKind kind, const Transfer& transfer, int ranks) {
  if (ranks == 1) return {};
  if (kind == OpKind::send) return {.read = transfer.bytes};
  const Bytes slice{ceil_div(transfer.bytes.count, ranks)};
  return {.read = kind == OpKind::all_gather ? slice : transfer.bytes,
          .write = kind == OpKind::reduce_scatter ? slice : transfer.bytes};
}

std::optional<Work> work_of(const Operator& op, int ranks) {
  using Known = std::optional<Work>;
  return std::visit(
      Overloaded{[](std::monostate) -> Known { return {}; }, [](const Work& work) -> Known { return work; },
                 [&](const Transfer& transfer) -> Known { return work_of(op.kind, transfer, ranks); },
                 [&](const FusedMatmul& fused) -> Known {
                   Work work = work_of(fused.matmul);
                   if (op.kind == OpKind::matmul_all_reduce)
                     work.update = fused.transfer.bytes;
                   else
                     (op.kind == OpKind::all_gather_matmul ? work.write : work.read) += fused.transfer.bytes;
                   return work;
                 },
                 [](const auto& sizes) -> Known { return work_of(sizes); }},
      op.sizes);
}

double ring_share(OpKind kind, int ranks) {
  return kind == OpKind::send ? 1 : static_cast<double>(ring_steps(kind, ranks)) / ranks;
}

int ring_steps(OpKind kind, int ranks) { return (kind == OpKind::all_reduce ? 2 : 1) * (ranks - 1); }

}  // namespace streamsim
