#pragma once

// A model's architecture: the kind of each layer, and the widths. Presets, inline models and Hugging Face configs all
// become this. A mixer is the half of a layer that mixes tokens: attention or a recurrence.

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/model/spec/precision.h"

namespace streamsim {

enum class Mixer : std::uint8_t { full, sliding, chunked, latent, linear, mamba, none };
constexpr std::array<std::string_view, 7> mixer_names{"full",   "sliding", "chunked", "latent",
                                                      "linear", "mamba",   "none"};

enum class FeedForward : std::uint8_t { dense, experts, none };
constexpr std::array<std::string_view, 3> feed_forward_names{"dense", "experts", "none"};

// Each half that is there has a norm before it.
struct Layer {
  Mixer mixer = Mixer::full;
  FeedForward feed_forward = FeedForward::dense;

  auto operator<=>(const Layer&) const = default;
};

struct LatentSpec {
  std::int64_t q_rank = 0;  // 0 projects the queries directly
  std::int64_t kv_rank = 512;
  std::int64_t nope_dim = 128;
  std::int64_t rope_dim = 64;
  std::int64_t v_dim = 128;
  std::int64_t index_heads = 0;  // of the indexer that makes it sparse; 0 for none
  std::int64_t index_dim = 0;
  std::int64_t index_top_k = 0;
};

// Gated delta-rule attention, as in Qwen3-Next.
struct LinearSpec {
  std::int64_t key_heads = 0;
  std::int64_t value_heads = 0;
  std::int64_t key_dim = 0;
  std::int64_t value_dim = 0;
  std::int64_t conv = 4;
};

// Mamba-2.
struct MambaSpec {
  std::int64_t heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t state = 0;
  std::int64_t groups = 1;
  std::int64_t conv = 4;
  bool conv_bias = true;
};

struct ExpertsSpec {
  std::int64_t count = 0;
  std::int64_t top_k = 0;
  std::int64_t ffn = 0;
  std::int64_t shared_ffn = 0;  // of all shared experts together
  std::int64_t groups = 1;      // a token's experts lie in at most `top_groups` of these
  std::int64_t top_groups = 1;
  bool shared_gate = false;
  bool bias = false;  // on the router and on each expert's projections
};

struct ModelSpec {
  std::string name;
  std::vector<Layer> layers;
  std::int64_t hidden = 0;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t ffn = 0;
  std::int64_t vocab = 0;
  std::int64_t window = 0;  // of sliding layers
  std::int64_t chunk = 0;   // of chunked layers
  std::optional<std::int64_t> max_positions;
  bool gated_mlp = true;  // experts too
  bool tied_embeddings = false;
  bool qk_norm = false;  // with a weight of head_dim each
  bool qkv_bias = false;
  bool out_bias = false;
  bool mlp_bias = false;
  bool layer_norm = false;         // with a bias, in place of RMS norms
  bool post_norms = false;         // a second norm after each half of a layer
  bool learned_positions = false;  // a table of max_positions rows, in place of rope
  bool attention_sinks = false;    // one parameter for each head
  bool output_gate = false;        // on attention, projected with the queries
  LatentSpec latent;
  LinearSpec linear;
  MambaSpec mamba;
  ExpertsSpec experts;
  Precision precision;  // of the checkpoint

  bool has(Mixer mixer) const { return std::ranges::count(layers, mixer, &Layer::mixer) > 0; }
  bool has(FeedForward kind) const { return std::ranges::count(layers, kind, &Layer::feed_forward) > 0; }
};

}  // namespace streamsim
