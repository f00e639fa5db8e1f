#pragma once

// The table of operator kinds: each one's name, family, role and shape rule.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "graph/inference.h"

namespace streamsim {

// In the order of the table in kinds.cpp.
// clang-format off
enum class OpKind : std::uint8_t {
  compute, comm, custom, opaque, matmul, convolution, attention, mla_attention, moe, indexer, linear_attention, mamba_scan, causal_conv, cross_entropy, optimizer, dataflow,
  all_reduce, all_gather, reduce_scatter, all_to_all, send, recv, matmul_all_reduce, matmul_reduce_scatter, all_gather_matmul, pack, unpack,
  pointwise, neg, relu, atan, sin, silu, gelu, dropout, add, sub, mul, clamp, cast, copy, concat,
  rms_norm, layer_norm, softmax, rope, embedding, scatter_add, reshape_and_cache, sum, mean, max, fusion,
  transpose, reshape, split, view, host,
};
// clang-format on

enum class Role : std::uint8_t { compute, comm, pack, unpack, host };

// Kinds of one family are read, placed and priced alike.
enum class Family : std::uint8_t {
  timed,
  custom,
  matmul,
  attention,
  latent_attention,
  experts,
  collective,
  send,
  recv,
  fused,
  streaming,
  view
};

struct KindInfo {
  OpKind kind;
  std::string_view name;
  Family family;
  Role role;
  Inferred (*infer)(const Operands&);
  double ops_per_element;
  std::string_view keys;  // those that a scenario may write besides the common ones, parted by spaces
  std::string_view summary;

  bool meets_other_ranks() const { return family == Family::collective || family == Family::fused; }
  bool communicates() const { return role == Role::comm || family == Family::fused; }
};

std::span<const KindInfo> operator_kinds();
const KindInfo& info(OpKind kind);

// The collective that a kind of Family::fused has in it.
constexpr OpKind collective_in(OpKind fused) {
  if (fused == OpKind::matmul_all_reduce) return OpKind::all_reduce;
  return fused == OpKind::all_gather_matmul ? OpKind::all_gather : OpKind::reduce_scatter;
}

}  // namespace streamsim
