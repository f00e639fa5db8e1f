#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "config/extends.h"
#include "config/values.h"
#include "frontends/common/sections.h"
#include "frontends/model/huggingface/config.h"

namespace streamsim {
namespace {

// A null unsets what a base gave. Its key must still be a known one.
Fields without_nulls(Node& map, const Section& section) {
  const Fields fields(map, section);
  std::erase_if(map.children, [](const Node& child) { return child.is_null(); });
  return fields;
}

void need_multiple(const Fields& fields, std::string_view whole, std::string_view part) {
  if (!fields.find(part)) return;
  const std::int64_t total = as_size(fields.need(whole));
  const std::int64_t divisor = as_size(fields.need(part));
  if (total % divisor != 0)
    refuse(fields.need(part), fmt::format("'{}' ({}) must be a multiple of '{}' ({})", whole, total, part, divisor));
}

LatentSpec read_latent(Node node) {
  const Fields fields = without_nulls(node, keys::latent);
  LatentSpec latent;
  fields.read("q_rank", latent.q_rank, as_size_or_zero);
  fields.read("kv_rank", latent.kv_rank, as_size);
  fields.read("nope_dim", latent.nope_dim, as_size);
  fields.read("rope_dim", latent.rope_dim, as_size);
  fields.read("v_dim", latent.v_dim, as_size);
  if (const Node* indexer = fields.find_any("index_heads index_dim index_top_k")) {
    latent.index_heads = as_size(fields.need("index_heads"));
    latent.index_dim = as_size(fields.need("index_dim"));
    latent.index_top_k = as_size(fields.need("index_top_k"));
    if (latent.q_rank == 0) refuse(*indexer, "the indexer reads the compressed queries, so it needs a 'q_rank'");
  }
  return latent;
}

LinearSpec read_linear(Node node) {
  const Fields fields = without_nulls(node, keys::linear);
  LinearSpec linear{.key_heads = as_size(fields.need("key_heads")),
                    .value_heads = as_size(fields.need("value_heads")),
                    .key_dim = as_size(fields.need("key_dim")),
                    .value_dim = as_size(fields.need("value_dim"))};
  fields.read("conv", linear.conv, as_size);
  need_multiple(fields, "value_heads", "key_heads");
  return linear;
}

MambaSpec read_mamba(Node node) {
  const Fields fields = without_nulls(node, keys::mamba);
  MambaSpec mamba{.heads = as_size(fields.need("heads")),
                  .head_dim = as_size(fields.need("head_dim")),
                  .state = as_size(fields.need("state"))};
  fields.read("groups", mamba.groups, as_size);
  fields.read("conv", mamba.conv, as_size);
  fields.read("conv_bias", mamba.conv_bias, as_flag);
  need_multiple(fields, "heads", "groups");
  return mamba;
}

ExpertsSpec read_experts(Node node) {
  const Fields fields = without_nulls(node, keys::experts);
  ExpertsSpec experts{.count = Count{.most = limits::experts}(fields.need("count"))};
  experts.top_k = Count{.most = experts.count}(fields.need("top_k"));
  experts.ffn = as_size(fields.need("ffn"));
  fields.read("shared_ffn", experts.shared_ffn, as_size_or_zero);
  fields.read("shared_gate", experts.shared_gate, as_flag);
  fields.read("bias", experts.bias, as_flag);
  fields.read("groups", experts.groups, as_size);
  need_multiple(fields, "count", "groups");
  experts.top_groups = experts.groups;
  fields.read("top_groups", experts.top_groups, Count{.most = experts.groups});
  if (const std::int64_t reach = experts.count / experts.groups * experts.top_groups; reach < experts.top_k)
    refuse(fields.need("top_groups"), fmt::format("'top_groups' leaves {} to choose from, fewer than 'top_k' ({})",
                                                  counted(reach, "expert"), experts.top_k));
  if (experts.shared_gate && experts.shared_ffn == 0)
    refuse(fields.need("shared_gate"), "'shared_gate' needs a 'shared_ffn'");
  return experts;
}

// A kind of layer and the key that sizes it come together.
void match(const Fields& fields, std::string_view list, std::string_view kind, bool listed, std::string_view key) {
  if (listed && !fields.find(key))
    refuse(fields.need(list), fmt::format("a layer of kind '{}' needs the key '{}'", kind, key));
  if (!listed && fields.find(key))
    refuse(fields.need(list),
           fmt::format("'{}' is given, but '{}' has no '{}'; list it, or set '{}' to null", key, list, kind, key));
}

template <class Kind>
std::vector<Kind> read_pattern(const Node& node, std::span<const std::string_view> names) {
  std::vector<Kind> pattern = list_of<Kind>(one_of<Kind>(names))(node);
  if (pattern.empty()) refuse_value(node, "a list of at least one kind");
  return pattern;
}

std::vector<Mixer> read_mixers(const Fields& fields) {
  constexpr auto sized_by = std::to_array<std::pair<Mixer, std::string_view>>({{Mixer::sliding, "window"},
                                                                               {Mixer::chunked, "chunk"},
                                                                               {Mixer::latent, "latent"},
                                                                               {Mixer::linear, "linear"},
                                                                               {Mixer::mamba, "mamba"}});
  if (const Node* list = fields.find("mixers")) {
    std::vector<Mixer> pattern = read_pattern<Mixer>(*list, mixer_names);
    for (const auto& [mixer, key] : sized_by)
      match(fields, "mixers", mixer_names.at(static_cast<std::size_t>(mixer)), std::ranges::count(pattern, mixer) > 0,
            key);
    return pattern;
  }
  Mixer implied = Mixer::full;
  for (const auto& [mixer, key] : sized_by) {
    if (!fields.find(key)) continue;
    if (implied != Mixer::full)
      refuse(fields.need(key), fmt::format("'{}' makes a second kind of mixer, so give their order in 'mixers'", key));
    implied = mixer;
  }
  return {implied};
}

std::vector<FeedForward> read_feed_forwards(const Fields& fields) {
  const Node* list = fields.find("feed_forwards");
  if (!list) return {fields.find("experts") ? FeedForward::experts : FeedForward::dense};
  std::vector<FeedForward> pattern = read_pattern<FeedForward>(*list, feed_forward_names);
  match(fields, "feed_forwards", "experts", std::ranges::count(pattern, FeedForward::experts) > 0, "experts");
  return pattern;
}

std::vector<Layer> read_layers(const Fields& fields, const std::vector<Mixer>& mixers) {
  const std::vector<FeedForward> feed_forwards = read_feed_forwards(fields);
  std::size_t dense_layers = 0;
  fields.read("dense_layers", dense_layers, Count{0, limits::layers});
  if (dense_layers > 0 && !fields.find("experts"))
    refuse(fields.need("dense_layers"), "'dense_layers' come before expert layers, but there are no 'experts'");
  std::vector<Layer> layers(Count{.most = limits::layers}(fields.need("layers")));
  for (std::size_t index = 0; index < layers.size(); ++index) {
    layers[index] = {mixers[index % mixers.size()],
                     index < dense_layers ? FeedForward::dense : feed_forwards[index % feed_forwards.size()]};
    if (layers[index] == Layer{Mixer::none, FeedForward::none})
      refuse(fields.need("feed_forwards"), fmt::format("layer {} has neither a mixer nor a feed-forward block", index));
  }
  return layers;
}

void read_attention(const Fields& fields, const std::vector<Mixer>& mixers, ModelSpec& model) {
  model.kv_heads = model.heads = as_size(fields.need("heads"));
  if (std::ranges::none_of(mixers, [](Mixer mixer) { return mixer <= Mixer::chunked; })) {
    if (const Node* key = fields.find_any("kv_heads head_dim qk_norm qkv_bias out_bias attention_sinks output_gate"))
      refuse(*key, fmt::format("{} is for full, sliding and chunked attention, which no layer has; remove it, or set "
                               "it to null",
                               quote(key->key)));
    model.head_dim = model.latent.nope_dim + model.latent.rope_dim;
    return;
  }
  model.head_dim = model.hidden / model.heads;
  fields.read("kv_heads", model.kv_heads, as_size);
  fields.read("head_dim", model.head_dim, as_size);
  need_multiple(fields, "heads", "kv_heads");
  if (!fields.find("head_dim") && model.hidden % model.heads != 0)
    refuse(fields.need("heads"), fmt::format("'hidden' ({}) is not a multiple of 'heads' ({}), so give 'head_dim'",
                                             model.hidden, model.heads));
}

void read_flags(const Fields& fields, ModelSpec& model) {
  fields.read("gated_mlp", model.gated_mlp, as_flag);
  fields.read("tied_embeddings", model.tied_embeddings, as_flag);
  fields.read("qk_norm", model.qk_norm, as_flag);
  fields.read("qkv_bias", model.qkv_bias, as_flag);
  fields.read("out_bias", model.out_bias, as_flag);
  fields.read("mlp_bias", model.mlp_bias, as_flag);
  fields.read("layer_norm", model.layer_norm, as_flag);
  fields.read("post_norms", model.post_norms, as_flag);
  fields.read("learned_positions", model.learned_positions, as_flag);
  fields.read("attention_sinks", model.attention_sinks, as_flag);
  fields.read("output_gate", model.output_gate, as_flag);
  if (model.learned_positions && !model.max_positions)
    refuse(fields.need("learned_positions"), "'learned_positions' needs 'max_positions'");
}

bool states_weights(const Node* precision) {
  return precision != nullptr && (precision->is_scalar() || precision->find("weights") != nullptr);
}

}  // namespace

ModelSpec read_model(const Node& node, const Node* scenario_precision) {
  Node map = expand(node);
  if (map.find(unread_quantization)) {
    const Node cause = map.take(unread_quantization);
    if (!states_weights(scenario_precision) && !states_weights(map.find("precision")))
      refuse(cause, cause.text + "; state the formats in the scenario, as in precision: {weights: int4}");
  }
  const Fields fields = without_nulls(map, keys::model);
  const std::vector<Mixer> mixers = read_mixers(fields);
  ModelSpec model{.name = "model",
                  .layers = read_layers(fields, mixers),
                  .hidden = as_size(fields.need("hidden")),
                  .vocab = as_size(fields.need("vocab"))};
  if (model.has(FeedForward::dense)) fields.need("ffn");
  fields.read("ffn", model.ffn, as_size);
  fields.read("name", model.name, as_text);
  fields.read("max_positions", model.max_positions, as_size);
  fields.read("window", model.window, as_size);
  fields.read("chunk", model.chunk, as_size);
  fields.read("latent", model.latent, read_latent);
  fields.read("linear", model.linear, read_linear);
  fields.read("mamba", model.mamba, read_mamba);
  fields.read("experts", model.experts, read_experts);
  read_attention(fields, mixers, model);
  read_flags(fields, model);
  if (const Node* precision = fields.find("precision")) model.precision = read_precision(*precision, model);
  return model;
}

}  // namespace streamsim
