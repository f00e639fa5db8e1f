// What `list models` and `show` print of a model.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "config/presets.h"
#include "frontends/model/model_facts.h"
#include "frontends/model/spec/read_model.h"
#include "frontends/model/summary/describe.h"
#include "report/text/catalog.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

// The flags and choices that depart from their defaults.
template <class Spec>
void add_features(const Spec& spec, Words& features) {
  keys::model.for_each_key([&](const Key& key) {
    if (key.member.owner != initial<Spec> || (key.form.scalar != Form::Scalar::flag && key.form.words.empty())) return;
    const std::string value = key.member.write(key.form, &spec);
    const std::string feature = value == "true" ? std::string(key.name) : fmt::format("{} {}", key.name, value);
    if ((value == "true" || (value != "false" && value != key.default_value())) &&
        std::ranges::count(features, feature) == 0)
      features.push_back(feature);
  });
}

std::string features_of(const ModelSpec& model) {
  Words features;
  for (const Layer& kind : model.kinds) add_features(kind, features);
  add_features(model, features);
  if (std::ranges::any_of(model.kinds, [](const Layer& kind) { return kind.experts.bias; }))
    features.emplace_back("experts.bias");
  if (model.residual_streams > 1) features.push_back(fmt::format("residual_streams {}", model.residual_streams));
  if (model.layer_embedding.width > 0) features.emplace_back("layer_embedding");
  return features.empty() ? "none" : join(features);
}

std::string sizes_of(const LatentSpec& latent, std::int64_t heads) {
  std::string text =
      fmt::format("{} over a latent of {} + {}", counted(heads, "head"), latent.kv_rank, latent.rope_dim);
  if (latent.q_rank > 0) text += fmt::format(", queries of rank {}", with_commas(latent.q_rank));
  if (latent.index_heads > 0)
    text += fmt::format(", {} indexer that picks {}", latent.shares_index ? "an earlier layer's" : "an",
                        counted(latent.index_top_k, "token"));
  return text;
}

std::string sizes_of(const ExpertsSpec& experts) {
  std::string text =
      fmt::format("{} of {}, each {} wide", experts.top_k, counted(experts.count, "expert"), with_commas(experts.ffn));
  if (experts.top_groups < experts.groups)
    text += fmt::format(", from {} of {} groups", experts.top_groups, experts.groups);
  if (experts.latent > 0) text += fmt::format(", on a latent of {}", with_commas(experts.latent));
  if (experts.shared_ffn > 0) text += fmt::format(", and shared experts {} wide", with_commas(experts.shared_ffn));
  return text;
}

std::string sizes_of(const CompressedSpec& compressed, std::int64_t heads) {
  std::string text = fmt::format("{} of width {}, a window of {}", counted(heads, "head"), compressed.head_dim,
                                 counted(compressed.window, "token"));
  if (compressed.ratio > 0) text += fmt::format(", and earlier ones {} to a vector", compressed.ratio);
  if (compressed.sparse) text += fmt::format(", of which an indexer picks {}", with_commas(compressed.index_top_k));
  return text;
}

std::string heads_of(const Layer& layer) {
  std::string text = fmt::format("{} and {} of width {}", counted(layer.heads, "head"),
                                 counted(layer.kv_heads, "KV head"), layer.head_dim);
  if (layer.v_head_dim != layer.head_dim) text += fmt::format(", values of {}", layer.v_head_dim);
  if (layer.mixer == Mixer::sliding) text += ", a window of " + counted(layer.window, "token");
  if (layer.mixer == Mixer::chunked) text += ", chunks of " + counted(layer.chunk, "token");
  return layer.shares_cache ? text + ", on an earlier layer's cache" : text;
}

// What it is, and its sizes.
using LayerHalf = std::pair<std::string, std::string>;

LayerHalf mixer_of(const Layer& layer) {
  const LinearSpec& linear = layer.linear;
  const MambaSpec& mamba = layer.mamba;
  switch (layer.mixer) {
    case Mixer::full: return {"Full attention", heads_of(layer)};
    case Mixer::sliding: return {"Sliding attention", heads_of(layer)};
    case Mixer::chunked: return {"Chunked attention", heads_of(layer)};
    case Mixer::latent: return {"Latent attention", sizes_of(layer.latent, layer.heads)};
    case Mixer::compressed: return {"Compressed attention", sizes_of(layer.compressed, layer.heads)};
    case Mixer::linear:
      return {"Linear attention",
              fmt::format("{} of width {} and {} of width {}", counted(linear.key_heads, "key head"), linear.key_dim,
                          counted(linear.value_heads, "value head"), linear.value_dim)};
    case Mixer::mamba:
      return {"Mamba", fmt::format("{} of width {} in {}, a state of {}", counted(mamba.heads, "head"), mamba.head_dim,
                                   counted(mamba.groups, "group"), mamba.state)};
    case Mixer::none: break;
  }
  return {};
}

LayerHalf feed_forward_of(const Layer& layer) {
  if (layer.feed_forward == FeedForward::dense) return {"Dense MLP", with_commas(layer.ffn) + " wide"};
  return layer.feed_forward == FeedForward::experts ? LayerHalf{"Experts", sizes_of(layer.experts)} : LayerHalf{};
}

void add_layer_kinds(Table& table, const ModelSpec& model) {
  for (const auto half_of : {mixer_of, feed_forward_of}) {
    std::map<LayerHalf, std::int64_t> counts;
    for (const int kind : model.layers) ++counts[half_of(model.kinds[kind])];
    for (const auto& [half, count] : counts)
      if (!half.first.empty()) table.add({half.first, fmt::format("{}: {}", counted(count, "layer"), half.second)});
  }
}

std::string mixers_of(const ModelSpec& model) {
  Words names;
  for (std::size_t kind = 0; kind < static_cast<std::size_t>(Mixer::none); ++kind)
    if (model.has(static_cast<Mixer>(kind))) names.emplace_back(mixer_names.at(kind));
  return join(names);
}

}  // namespace

std::string list_models() {
  Table table("lrrrrlrlr");
  table.add({"Model", "Parameters", "Active", "Layers", "Hidden", "Mixers", "Experts", "Weights", "KV a token"});
  for (const Preset& preset : presets()) {
    if (preset.folder != "models") continue;
    const ModelSpec model = load_model(std::string(preset.name));
    const ModelFacts facts = facts_of(model);
    const ExpertsSpec& experts = model.kinds.back().experts;
    table.add({std::string(preset.name), fmt::format("{:.2f} B", facts.parameters / 1e9),
               fmt::format("{:.2f} B", facts.active_parameters / 1e9), with_commas(std::ssize(model.layers)),
               with_commas(model.hidden), mixers_of(model),
               model.has(FeedForward::experts) ? fmt::format("{} of {}", experts.top_k, experts.count) : "",
               std::string(name_of(model.precision.weights)), to_text(facts.kv_bytes_per_token)});
  }
  return table.text() + paragraph("The KV cache is counted in bf16, with no window.");
}

std::string show(const ModelSpec& model) {
  const ModelFacts facts = facts_of(model);
  Table table("lw");
  table.add({"Parameters", with_commas(facts.parameters)});
  if (facts.active_parameters != facts.parameters)
    table.add({"Active", with_commas(facts.active_parameters) + " for each token"});
  if (model.vision_parameters > 0)
    table.add({"Vision tower",
               fmt::format("{:.0f} million more parameters; images are not timed", model.vision_parameters / 1e6)});
  table.add({"Layers", with_commas(std::ssize(model.layers))});
  table.add({"Hidden", with_commas(model.hidden)});
  add_layer_kinds(table, model);
  table.add({"Vocabulary", with_commas(model.vocab)});
  if (model.max_positions) table.add({"Positions", with_commas(*model.max_positions)});
  table.add({"Features", features_of(model)});
  table.add({"Checkpoint", describe(model.precision)});
  const Bytes saved = facts_of(with_formats(model, model.precision), model.precision).weight_bytes;
  table.add({"Weights", saved == facts.weight_bytes
                            ? fmt::format("{} in {}", to_text(saved), name_of(model.precision.base()))
                            : fmt::format("{} as saved, and {} in bf16", to_text(saved), to_text(facts.weight_bytes))});
  table.add({"KV cache", to_text(facts.kv_bytes_per_token) + " a token in bf16"});
  if (facts.state_bytes > Bytes{}) table.add({"State", to_text(facts.state_bytes) + " a sequence"});
  for (const std::string& caveat : model.caveats) table.add({"Note", caveat});
  return paragraph("Model " + model.name, "") + table.text();
}

}  // namespace streamsim
