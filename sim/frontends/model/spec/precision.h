// Number formats: of one linear layer, and of a whole model.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/dtype.h"
#include "core/limits.h"

namespace streamsim {

// The linear layers that may each have a format of their own.
// clang-format off
enum class Module : std::uint8_t {
  q, k, v, o, q_down, kv_down, kv_up, o_down, indexer, scan_in, scan_out, gate, up, down,
  shared_gate, shared_up, shared_down, expert_latent, experts, head
};
constexpr std::array<std::string_view, 20> module_names{
    "q", "k", "v", "o", "q_down", "kv_down", "kv_up", "o_down", "indexer", "scan_in", "scan_out", "gate", "up", "down",
    "shared_gate", "shared_up", "shared_down", "expert_latent", "experts", "head"};
// clang-format on

// Where `weights` is narrower than `activations`, the format is weight-only.
struct Format {
  static constexpr std::int64_t usual_group = 0;
  static constexpr std::int64_t per_channel = -1;
  static constexpr std::int64_t per_tensor = limits::size;

  DType weights = DType::bf16;
  DType activations = DType::bf16;
  std::int64_t scale_group = usual_group;  // narrow weights that share a scale
  double scale_bytes = 0;                  // of one scale with its zero point; 0 for the format's usual size

  // The bytes of scales that go with each weight of a product that sums over `depth`.
  double scale_bytes_for_a_weight(std::int64_t depth) const;
  // As a kernel's sizes count it, with 0 for a scale that the kernel applies only to its result.
  std::int64_t kernel_scale_group() const;
  // The side of its square blocks of weights, such as 128; 0 where it has none.
  std::int64_t block_side() const;

  auto operator<=>(const Format&) const = default;
};

// Linear layers that depart from the model's format.
struct FormatRule {
  std::vector<Module> modules;
  std::vector<int> layers;  // empty for all
  Format format;
};

// Formats of the linear layers and the cache. Embeddings, norms, routers and the residual stream stay in base(), and so
// does the head unless a rule names it.
struct Precision : Format {
  DType kv_cache = DType::bf16;
  bool experts_only = false;       // only routed experts take `weights` and `activations`
  std::vector<FormatRule> except;  // a later one wins

  DType base() const { return widened(activations); }
  Format wide() const { return {base(), base()}; }
  Format usual_for(Module module) const;  // where no rule applies
};

}  // namespace streamsim
