#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "scenario/extends.h"
#include "scenario/sections.h"
#include "scenario/values.h"

namespace streamsim {
namespace {

constexpr auto mixer_names = std::to_array<std::string_view>({"full", "sliding"});

std::vector<Layer> read_layers(const Fields& fields) {
  std::vector<Mixer> pattern{fields.find("window") ? Mixer::sliding : Mixer::full};
  fields.read("mixers", pattern, list_of<Mixer>(one_of<Mixer>(mixer_names)));
  if (pattern.empty()) refuse_value(fields.need("mixers"), "a list of at least one mixer");
  std::vector<Layer> layers(Count{.most = limits::layers}(fields.need("layers")));
  for (std::size_t index = 0; index < layers.size(); ++index) layers[index].mixer = pattern[index % pattern.size()];
  return layers;
}

void read_heads(const Fields& fields, ModelSpec& model) {
  model.heads = as_size(fields.need("heads"));
  model.kv_heads = model.heads;
  model.head_dim = model.hidden / model.heads;
  fields.read("kv_heads", model.kv_heads, as_size);
  fields.read("head_dim", model.head_dim, as_size);
  if (model.heads % model.kv_heads != 0)
    refuse(fields.need("kv_heads"),
           fmt::format("'heads' ({}) must be a multiple of 'kv_heads' ({})", model.heads, model.kv_heads));
  if (!fields.find("head_dim") && model.hidden % model.heads != 0)
    refuse(fields.need("heads"), fmt::format("'hidden' ({}) is not a multiple of 'heads' ({}), so give 'head_dim'",
                                             model.hidden, model.heads));
}

}  // namespace

ModelSpec read_model(const Node& node) {
  const Node map = expand(node);
  const Fields fields(map,
                      "extends name hub_ids layers hidden heads kv_heads head_dim ffn vocab max_positions gated_mlp "
                      "tied_embeddings qk_norm qkv_bias out_bias mlp_bias window mixers");
  ModelSpec model{.name = "model",
                  .layers = read_layers(fields),
                  .hidden = as_size(fields.need("hidden")),
                  .ffn = as_size(fields.need("ffn")),
                  .vocab = as_size(fields.need("vocab"))};
  read_heads(fields, model);
  fields.read("name", model.name, as_text);
  fields.read("max_positions", model.max_positions, as_size);
  fields.read("gated_mlp", model.gated_mlp, as_flag);
  fields.read("tied_embeddings", model.tied_embeddings, as_flag);
  fields.read("qk_norm", model.qk_norm, as_flag);
  fields.read("qkv_bias", model.qkv_bias, as_flag);
  fields.read("out_bias", model.out_bias, as_flag);
  fields.read("mlp_bias", model.mlp_bias, as_flag);
  fields.read("window", model.window, as_size);
  if (model.window == 0 && std::ranges::count(model.layers, Mixer::sliding, &Layer::mixer) > 0)
    refuse(fields.need("mixers"), "a sliding layer needs a 'window'");
  return model;
}

}  // namespace streamsim
