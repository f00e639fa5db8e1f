#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace streamsim {

enum class Mixer : std::uint8_t { full, sliding };

struct Layer {
  Mixer mixer = Mixer::full;

  auto operator<=>(const Layer&) const = default;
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
  std::int64_t window = 0;
  std::optional<std::int64_t> max_positions;
  bool gated_mlp = true;
  bool tied_embeddings = false;
  bool qk_norm = false;
  bool qkv_bias = false;
  bool out_bias = false;
  bool mlp_bias = false;
};

}  // namespace streamsim
