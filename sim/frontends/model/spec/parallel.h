#pragma once

// The `parallel` section of a scenario: the degrees of parallelism, the pipeline schedule and the sharding.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace streamsim {

enum class CpExchange : std::uint8_t { ring, all_to_all };
inline constexpr std::array<std::string_view, 2> exchange_names{"ring", "all_to_all"};
enum class Pipeline : std::uint8_t { one_f_one_b, gpipe, zero_bubble, dualpipe };
inline constexpr std::array<std::string_view, 4> pipeline_names{"1f1b", "gpipe", "zero_bubble", "dualpipe"};
enum class Sharding : std::uint8_t { none, zero1, zero2, fsdp };
inline constexpr std::array<std::string_view, 4> sharding_names{"none", "zero1", "zero2", "fsdp"};

enum class Dimension : std::uint8_t { tp, cp, dp, pp };
inline constexpr std::array<std::string_view, 4> dimension_names{"tp", "cp", "dp", "pp"};
using RankOrder = std::array<Dimension, 4>;  // innermost first
inline constexpr RankOrder usual_order{Dimension::tp, Dimension::cp, Dimension::dp, Dimension::pp};

// Builders count devices by position: tp innermost, then cp, dp and pp. The other degrees regroup neighbouring
// positions of a stage. `order` says which rank of the cluster each position is.
struct ParallelSpec {
  int tp = 1;
  int cp = 1;
  int dp = 1;
  int pp = 1;
  int ep = 1;
  int moe_tp = 1;
  int mlp_tp = 1;
  int lm_head_tp = 1;
  int redundant_experts = 0;  // in each layer
  bool sequence_parallel = false;
  CpExchange cp_exchange = CpExchange::ring;
  std::vector<int> stage_layers;  // for each chunk; empty for an even split
  int vpp = 1;                    // chunks in a stage
  Pipeline pipeline = Pipeline::one_f_one_b;
  Sharding sharding = Sharding::none;
  std::optional<int> shard_group;  // replicas; all of dp by default
  RankOrder order = usual_order;

  int stage_ranks() const { return tp * cp * dp; }
  int devices() const { return stage_ranks() * pp; }

  int rank_at(int position) const;
  int stage_of(int rank) const;
};

}  // namespace streamsim
