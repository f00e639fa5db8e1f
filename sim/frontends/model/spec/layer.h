// One layer of a model, with all its widths and formats. A mixer is the half that mixes tokens: attention or a
// recurrence. The other half is a feed-forward block.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>

#include "frontends/model/spec/precision.h"

namespace streamsim {

enum class Mixer : std::uint8_t { full, sliding, chunked, latent, linear, mamba, compressed, none };
constexpr std::array<std::string_view, 8> mixer_names{"full",   "sliding", "chunked",    "latent",
                                                      "linear", "mamba",   "compressed", "none"};
constexpr bool is_grouped_query(Mixer mixer) { return mixer <= Mixer::chunked; }

enum class FeedForward : std::uint8_t { dense, experts, none };
constexpr std::array<std::string_view, 3> feed_forward_names{"dense", "experts", "none"};

// Over what the queries and keys are normalised, and whose weights that takes.
enum class QkNormKind : std::uint8_t { shared, per_head, across_heads };
constexpr std::array<std::string_view, 3> qk_norm_kind_names{"shared", "per_head", "across_heads"};

// An MLP may read the layer's input, beside the attention, and not its result.
enum class ParallelMlp : std::uint8_t { none, shared_norm, own_norm };
constexpr std::array<std::string_view, 3> parallel_mlp_names{"none", "shared_norm", "own_norm"};

// Multi-head latent attention (MLA).
struct LatentSpec {
  std::int64_t q_rank = 0;  // 0 projects the queries directly
  std::int64_t kv_rank = 512;
  std::int64_t nope_dim = 128;
  std::int64_t rope_dim = 64;
  std::int64_t v_dim = 128;
  std::int64_t index_heads = 0;  // of the indexer that makes it sparse; 0 for none
  std::int64_t index_dim = 0;
  std::int64_t index_top_k = 0;
  bool shares_index = false;  // takes the keys that an earlier layer picked

  auto operator<=>(const LatentSpec&) const = default;
};

// DeepSeek-V4's attention. All heads read one vector for each token of a window, and one for each `ratio` earlier ones.
struct CompressedSpec {
  std::int64_t head_dim = 512;
  std::int64_t q_rank = 0;
  std::int64_t out_groups = 1;
  std::int64_t out_rank = 0;
  std::int64_t window = 128;
  std::int64_t ratio = 0;  // 0 sees the window alone
  bool sparse = false;     // its stretches overlap, and an indexer picks among them
  std::int64_t index_heads = 64;
  std::int64_t index_dim = 128;
  std::int64_t index_top_k = 512;

  auto operator<=>(const CompressedSpec&) const = default;
};

// Gated delta-rule attention, as in Qwen3-Next.
struct LinearSpec {
  std::int64_t key_heads = 0;
  std::int64_t value_heads = 0;
  std::int64_t key_dim = 0;
  std::int64_t value_dim = 0;
  std::int64_t conv = 4;

  auto operator<=>(const LinearSpec&) const = default;
};

// Mamba-2.
struct MambaSpec {
  std::int64_t heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t state = 0;
  std::int64_t groups = 1;
  std::int64_t conv = 4;
  bool conv_bias = true;

  auto operator<=>(const MambaSpec&) const = default;
};

struct ExpertsSpec {
  std::int64_t count = 0;
  std::int64_t top_k = 0;
  std::int64_t ffn = 0;
  std::int64_t shared_ffn = 0;  // of all shared experts together
  std::int64_t groups = 1;      // a token's experts lie in at most `top_groups` of these
  std::int64_t top_groups = 1;
  std::int64_t latent = 0;  // the width that routed experts work in; 0 for the model's
  bool shared_gate = false;
  bool bias = false;       // on the router and on each expert's projections
  bool own_norms = false;  // the routed and the shared experts are two branches, each between its own norms

  auto operator<=>(const ExpertsSpec&) const = default;
};

struct Layer {
  Mixer mixer = Mixer::full;
  FeedForward feed_forward = FeedForward::dense;

  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t v_head_dim = 0;
  std::int64_t window = 0;  // if it is sliding
  std::int64_t chunk = 0;   // if it is chunked
  std::int64_t ffn = 0;
  LatentSpec latent;
  CompressedSpec compressed;
  LinearSpec linear;
  MambaSpec mamba;
  ExpertsSpec experts;

  bool gated_mlp = true;  // experts too
  bool qk_norm = false;
  QkNormKind qk_norm_kind = QkNormKind::shared;
  bool qkv_bias = false;
  bool out_bias = false;
  bool mlp_bias = false;
  bool post_norms = false;       // a second norm after each half
  bool post_norms_only = false;  // and none before it
  ParallelMlp parallel_mlp = ParallelMlp::none;
  bool attention_sinks = false;  // one parameter for each head
  bool output_gate = false;      // on attention, projected with the queries
  bool keys_as_values = false;   // one projection gives both
  bool shares_cache = false;     // it has no keys and values of its own

  std::map<Module, Format> formats;  // where they depart from the step's precision

  bool has(Module module) const;
  Format format_of(Module module, const Precision& precision) const;
  std::int64_t reach() const;  // the most tokens that it caches whole; 0 for all

  bool operator==(const Layer&) const = default;
};

}  // namespace streamsim
