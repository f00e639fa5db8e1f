// The generator of models. A stage has a divisor of 576 ranks, so every group of them divides the widths that it
// shards.
#include <algorithm>
#include <map>
#include <numeric>

#include "laws/dice.h"

namespace streamsim::testing::laws {
namespace {

Layer random_widths(Dice& dice) {
  Layer layer{.heads = dice.among({8, 16, 48}),
              .kv_heads = dice.among({1, 2, 4, 8}),
              .head_dim = dice.among({32, 128}),
              .ffn = 576 * dice.among({1, 2, 20}),
              .expert_ffn = 576 * dice.among({1, 8}),
              .window = dice.among({24, 60, 100'000}),
              .ratio = dice.among({0, 4, 4, 16})};
  layer.v_head_dim = dice.one_in(3) ? 64 : layer.head_dim;
  layer.sparse = layer.ratio == 4;
  return layer;
}

Layer random_kind(Dice& dice, const Model& model) {
  Layer kind = dice.one_in(3) ? random_widths(dice) : model.usual;
  kind.mixer =
      dice.word({"full", "full", "sliding", "chunked", "latent", "latent", "compressed", "linear", "mamba", "none"});
  kind.feed_forward = dice.word({"dense", "experts", "experts", kind.mixer == "none" ? "dense" : "none"});
  kind.keys_as_values = kind.is_grouped_query() && kind.v_head_dim == kind.head_dim && dice.one_in(4);
  if (kind.is_grouped_query() && kind.feed_forward == "dense" && !model.post_norms)
    kind.parallel_mlp = dice.word({"none", "shared_norm", "own_norm"});
  return kind;
}

void draw_experts(Dice& dice, Model& model) {
  auto& it = model.experts;
  it.count = dice.among({8, 24, 48});
  it.top_k = dice.from(1, 4);
  it.shared_ffn = 576 * dice.from(0, 2);
  it.groups = dice.among({1, 1, 4});
  it.top_groups = std::min(it.groups, 2);
  it.latent = dice.among({0, 0, 128});
  it.shared_gate = it.shared_ffn > 0 && dice.one_in(2);
  it.bias = dice.one_in(2);
  it.own_norms = it.shared_ffn > 0 && !it.bias && dice.one_in(2);
}

// Whether no stage starts after the first of these layers, up to the second.
bool surely_on_one_stage(const Layout& layout, int first, int second) {
  std::vector<int> starts;
  std::partial_sum(layout.stage_layers.begin(), layout.stage_layers.end(), std::back_inserter(starts));
  const auto parts_them = [&](int start) { return first < start && start <= second; };
  return layout.pp == 1 || (!starts.empty() && std::ranges::none_of(starts, parts_them));
}

}  // namespace

bool Model::has(const std::string& kind) const {
  return std::ranges::any_of(layers,
                             [&](const Layer& layer) { return layer.mixer == kind || layer.feed_forward == kind; });
}

Model random_model(Dice& dice) {
  Model model{.usual = random_widths(dice),
              .hidden = dice.among({256, 384, 4096}),
              .vocab = 576 * dice.from(1, 3),
              .chunk = dice.among({20, 64, 100'000}),
              .max_positions = 20'000,
              .residual_streams = dice.among({1, 1, 1, 1, 4}),
              .slice_width = dice.among({0, 0, 0, 0, 48}),
              .vision_parameters = dice.among({0, 0, 48'000'000})};
  for (bool* flag :
       {&model.gated_mlp, &model.tied_embeddings, &model.qk_norm, &model.qkv_bias, &model.out_bias, &model.mlp_bias,
        &model.layer_norm, &model.post_norms, &model.learned_positions, &model.attention_sinks, &model.output_gate})
    *flag = dice.one_in(2);
  model.bias_free_norms = model.layer_norm && dice.one_in(2);
  model.post_norms_only = model.post_norms && dice.one_in(3);
  if (model.qk_norm) model.qk_norm_kind = dice.word({"shared", "per_head", "across_heads"});
  const bool has_indexer = dice.one_in(2);
  model.latent = {has_indexer || dice.one_in(2) ? 96 : 0, 64, 48, 16, 40, has_indexer ? 4 : 0, 32,
                  dice.among({12, 12, 100'000})};
  model.compressed = {64, 96, dice.among({4, 8}), 40, dice.among({24, 128}), 4, 32, dice.among({12, 100'000})};
  model.linear = {4, dice.among({4, 8}), 16, 24, dice.from(2, 4)};
  model.mamba = {8, 16, 24, dice.among({1, 2, 8}), dice.from(2, 4)};
  draw_experts(dice, model);

  std::vector<Layer> kinds(dice.from(1, 3));
  for (Layer& kind : kinds) kind = random_kind(dice, model);
  for (int index = 0, depth = dice.from(2, 5); index < depth; ++index) {
    model.layers.push_back(kinds[index % kinds.size()]);
    model.layers.back().index = index;
  }
  return model;
}

void draw_sharing(Dice& dice, Model& model, const Layout& layout) {
  std::map<std::string, Layer> sources;  // by mixer
  for (Layer& layer : model.layers) {
    if (const auto found = sources.find(layer.mixer); found != sources.end() && dice.one_in(2)) {
      const Layer& source = found->second;
      layer.shares_index = layer.mixer == "latent" && model.latent.index_heads > 0;
      layer.shares_cache = layer.is_grouped_query() && surely_on_one_stage(layout, source.index, layer.index) &&
                           layer.cache_shape() == source.cache_shape();
    }
    if (!layer.shares_cache && !layer.shares_index) sources[layer.mixer] = layer;
  }
}

}  // namespace streamsim::testing::laws
