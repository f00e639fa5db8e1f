#include "graph/kinds.h"

#include <array>

namespace streamsim {
namespace {

using K = OpKind;
using F = Family;
constexpr Role compute = Role::compute;
constexpr Role comm = Role::comm;
constexpr std::string_view work_keys = "read_bytes write_bytes update_bytes mma_ops vector_ops dtype";

// clang-format off
constexpr auto kind_table = std::to_array<KindInfo>({
  {K::compute, "compute", F::timed, compute, infer::like_first_input, 0, "", "any kernel, given by its time"},
  {K::comm, "comm", F::timed, comm, infer::like_first_input, 0, "", "a transfer given by its time; meets no other rank"},
  {K::custom, "custom", F::custom, compute, infer::like_first_input, 0, work_keys, "a kernel given by its work"},
  {K::opaque, "opaque", F::custom, compute, infer::like_first_input, 0, "", "an unknown kernel, timed by the bytes of its operands"},
  {K::matmul, "matmul", F::matmul, compute, infer::matmul, 0, "m n k dtype weight_dtype scale_group", "[..., m, k] times [k, n], and an optional bias"},
  {K::convolution, "convolution", F::custom, compute, infer::like_first_input, 0, work_keys, "a convolution, given by its work"},
  {K::attention, "attention", F::attention, compute, infer::attention, 0,
   "batch q_len kv_len heads kv_heads head_dim dtype kv_dtype causal window passes", "q, k and v, each [batch, length, heads, head_dim]"},
  {K::mla_attention, "mla_attention", F::latent_attention, compute, infer::latent_attention, 0,
   "batch q_len kv_len heads dtype kv_dtype kv_rank nope_dim rope_dim v_dim", "latent attention: expanded in prefill, absorbed in decode"},
  {K::moe, "moe", F::experts, compute, infer::experts, 0,
   "tokens hidden intermediate experts top_k moe_tp ep dtype weight_dtype scale_group routing", "the busiest rank's share of a layer of routed experts"},
  {K::indexer, "indexer", F::custom, compute, infer::like_first_input, 0, work_keys, "picks the keys of sparse attention"},
  {K::linear_attention, "linear_attention", F::custom, compute, infer::like_first_input, 0, work_keys, "the scan of gated delta-rule attention"},
  {K::mamba_scan, "mamba_scan", F::custom, compute, infer::like_first_input, 0, work_keys, "the scan of a Mamba-2 layer"},
  {K::causal_conv, "causal_conv", F::custom, compute, infer::like_first_input, 0, work_keys, "the short convolution before a scan"},
  {K::cross_entropy, "cross_entropy", F::custom, compute, infer::like_first_input, 0, work_keys, "the loss of a training step"},
  {K::optimizer, "optimizer", F::custom, compute, infer::like_first_input, 0, work_keys, "the update of a rank's parameters"},
  {K::dataflow, "dataflow", F::custom, compute, infer::like_first_input, 0, "program", "a persistent kernel, timed by simulating its program"},

  {K::all_reduce, "all_reduce", F::collective, comm, infer::exchange, 0, "bytes backend", "sums each input over the group"},
  {K::all_gather, "all_gather", F::collective, comm, infer::all_gather, 0, "bytes backend", "joins the group's inputs on the first axis"},
  {K::reduce_scatter, "reduce_scatter", F::collective, comm, infer::reduce_scatter, 0, "bytes backend", "sums, and keeps a slice of the first axis"},
  {K::all_to_all, "all_to_all", F::collective, comm, infer::exchange, 0, "bytes backend", "sends a slice to each rank of the group"},
  {K::send, "send", F::send, comm, infer::send, 0, "bytes backend", "from one rank to another; does not wait for the receiver"},
  {K::recv, "recv", F::recv, comm, infer::recv, 0, "", "the receiving end of a send, which makes it"},
  {K::matmul_all_reduce, "matmul_all_reduce", F::fused, compute, infer::fused_matmul, 0, "m n k dtype weight_dtype scale_group", "a matmul that sums its result over the group as it goes"},
  {K::matmul_reduce_scatter, "matmul_reduce_scatter", F::fused, compute, infer::made_by_a_rewrite, 0, "", "a matmul with its reduce-scatter, which fused_collectives makes"},
  {K::all_gather_matmul, "all_gather_matmul", F::fused, compute, infer::made_by_a_rewrite, 0, "", "an all-gather with its matmul, which fused_collectives makes"},
  {K::pack, "pack", F::streaming, Role::pack, infer::pack, 0, "", "copies its inputs into one buffer"},
  {K::unpack, "unpack", F::streaming, Role::unpack, infer::unpack, 0, "", "copies a packed buffer back into its tensors"},

  {K::pointwise, "pointwise", F::streaming, compute, infer::pointwise, 1, "ops_per_element", "any pointwise function of its inputs; broadcasts"},
  {K::neg, "neg", F::streaming, compute, infer::unary, 1, "", "pointwise"},
  {K::relu, "relu", F::streaming, compute, infer::unary, 1, "", "pointwise"},
  {K::atan, "atan", F::streaming, compute, infer::unary, 8, "", "pointwise"},
  {K::sin, "sin", F::streaming, compute, infer::unary, 8, "", "pointwise"},
  {K::silu, "silu", F::streaming, compute, infer::unary, 6, "", "pointwise"},
  {K::gelu, "gelu", F::streaming, compute, infer::unary, 10, "", "pointwise"},
  {K::dropout, "dropout", F::streaming, compute, infer::unary, 10, "", "pointwise"},
  {K::add, "add", F::streaming, compute, infer::binary, 1, "value", "pointwise; broadcasts"},
  {K::sub, "sub", F::streaming, compute, infer::binary, 1, "value", "pointwise; broadcasts"},
  {K::mul, "mul", F::streaming, compute, infer::binary, 1, "value", "pointwise; broadcasts"},
  {K::clamp, "clamp", F::streaming, compute, infer::unary, 2, "min max", "pointwise"},
  {K::cast, "cast", F::streaming, compute, infer::cast, 1, "dtype", "converts to dtype"},
  {K::copy, "copy", F::streaming, compute, infer::copy, 0, "", "writes row-major"},
  {K::concat, "concat", F::streaming, compute, infer::concat, 0, "dims", "joins its inputs on one axis, the last by default"},
  {K::rms_norm, "rms_norm", F::streaming, compute, infer::with_parameters, 4, "", "an input, and an optional weight"},
  {K::layer_norm, "layer_norm", F::streaming, compute, infer::with_parameters, 7, "", "an input, and an optional weight and bias"},
  {K::softmax, "softmax", F::streaming, compute, infer::unary, 8, "", "over the last axis"},
  {K::rope, "rope", F::streaming, compute, infer::each_input, 3, "", "rotates each input"},
  {K::embedding, "embedding", F::streaming, compute, infer::embedding, 0, "", "indices and a table; reads only those rows"},
  {K::scatter_add, "scatter_add", F::streaming, compute, infer::scatter_add, 1, "", "indices, rows, and the in_place table that it adds them to"},
  {K::reshape_and_cache, "reshape_and_cache", F::streaming, compute, infer::cache_write, 0, "", "writes its inputs into the in_place one"},
  {K::sum, "sum", F::streaming, compute, infer::reduction, 1, "dims", "over dims, or all axes"},
  {K::mean, "mean", F::streaming, compute, infer::reduction, 1, "dims", "over dims, or all axes"},
  {K::max, "max", F::streaming, compute, infer::reduction, 1, "dims", "over dims, or all axes"},
  {K::fusion, "fusion", F::streaming, compute, infer::like_first_input, 0, "", "several of these as one kernel, which the fusion pass makes"},

  {K::transpose, "transpose", F::view, compute, infer::transpose, 0, "dims", "a view; dims is a permutation"},
  {K::reshape, "reshape", F::view, compute, infer::reshape, 0, "shape", "a view"},
  {K::split, "split", F::view, compute, infer::split, 0, "sizes", "views of the last axis, one for each size"},
  {K::view, "view", F::view, compute, infer::view, 0, "", "any view, such as a slice or a broadcast, as its outputs state"},
  {K::host, "host", F::view, Role::host, infer::like_first_input, 0, "", "the host's time between launches or steps; no kernel"},
});
// clang-format on

constexpr bool in_enum_order() {
  for (std::size_t row = 0; row < kind_table.size(); ++row)
    if (static_cast<std::size_t>(kind_table.at(row).kind) != row) return false;
  return true;
}
static_assert(in_enum_order());

}  // namespace

std::span<const KindInfo> operator_kinds() { return kind_table; }

const KindInfo& info(OpKind kind) { return kind_table[static_cast<std::size_t>(kind)]; }

}  // namespace streamsim
