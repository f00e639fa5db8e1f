#include "frontends/model/huggingface/vision.h"

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <string_view>

#include "config/values.h"

namespace streamsim {
namespace {

class TowerSizes {
 public:
  explicit TowerSizes(const Node& config) : config_(config) {}

  // Of the first of these keys that the config has.
  double operator()(std::string_view keys, double fallback) const {
    for (const std::string& key : split(keys, ' '))
      if (const Node* value = config_.find(key); value != nullptr && value->is_scalar())
        return static_cast<double>(as_size(*value));
    return fallback;
  }

  double items(std::string_view key) const {
    return config_.find(key) ? static_cast<double>(config_.find(key)->children.size()) : 0;
  }

 private:
  const Node& config_;
};

// The table of positions, and the projector into `text` columns.
double around_the_layers(Tower tower, const TowerSizes& size, double hidden, double ffn, double text) {
  const double merged = hidden * std::pow(size("spatial_merge_size", 2), 2);
  const double merger = merged * (merged + text);
  const double patches = std::pow(size("image_size", 224) / size("patch_size", 14), 2);
  switch (tower) {
    case Tower::qwen2:
    case Tower::qwen2_5: return merger;
    case Tower::qwen3:
      return size("num_position_embeddings", 2304) * hidden + merger * (1 + size.items("deepstack_visual_indexes"));
    case Tower::siglip: return (patches + text) * hidden;
    case Tower::gemma4: return (2 * size("position_embedding_size", 10240) + text) * hidden;
    case Tower::pixtral: return merged * hidden + (hidden + text) * text;
    case Tower::moonvit: return size("init_pos_emb_height", 64) * size("init_pos_emb_width", 64) * hidden + merger;
    case Tower::llama4: break;
  }
  const double adapted = size("projector_output_dim", 4096);
  return patches * hidden + size("projector_input_dim", 4096) * (ffn + adapted) +
         size("vision_output_dim", adapted) * text;
}

double parameters_of(Tower tower, const TowerSizes& size, double hidden, double layers, double text) {
  const bool is_gated = tower == Tower::qwen2_5 || tower == Tower::gemma4 || tower == Tower::pixtral;
  const double ffn = size("vt_intermediate_size intermediate_size", hidden * size("mlp_ratio", 4));
  const double patch = 3 * size("temporal_patch_size", 1) * std::pow(size("patch_size", 14), 2);
  return hidden * (layers * (4 * hidden + (is_gated ? 3 : 2) * ffn) + patch) +
         around_the_layers(tower, size, hidden, ffn, text);
}

}  // namespace

void translate_towers(Translation& t, const Node& config, std::optional<Tower> tower) {
  if (const Node* audio = config.find("audio_config"); audio != nullptr && audio->is_map())
    t.add_caveat("The checkpoint's audio tower is left out, of memory too.");
  const Node* vision = config.find("vision_config");
  if (!vision || !vision->is_map()) return;
  const TowerSizes size(*vision);
  const double hidden = size("embed_dim vt_hidden_size hidden_size", 0);
  const double layers = size("depth vt_num_hidden_layers num_hidden_layers", 0);
  if (hidden == 0 || layers == 0)
    return t.add_caveat("The config does not size its vision tower, which is left out, of memory too.");
  const auto text = static_cast<double>(as_size(*t.model().find("hidden")));
  t.set("vision_parameters",
        vision->derived(Node::Kind::scalar, fmt::format("{:.0f}", parameters_of(tower.value_or(Tower::siglip), size,
                                                                                hidden, layers, text))));
}

}  // namespace streamsim
