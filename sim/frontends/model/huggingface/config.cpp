#include "frontends/model/huggingface/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "config/fields.h"
#include "config/values.h"
#include "frontends/model/huggingface/translation.h"

namespace streamsim {
namespace {

// The language model of a multimodal config, with the outer keys that apply to it too.
Node text_model(const Node& config) {
  const Node* nested = config.find("text_config");
  if (!nested || !nested->is_map()) return config;
  Node text = *nested;
  for (const Node& outer : config.children) {
    const Node* inner = text.find(outer.key);
    if (outer.key == "model_type" || ((!inner || inner->is_null()) &&
                                      has_word("tie_word_embeddings torch_dtype dtype quantization_config quantization "
                                               "compression_config",
                                               outer.key)))
      text.put(outer.key, outer);
  }
  return text;
}

bool is_off(const Node& value) {
  return value.children.empty() && (value.text.empty() || has_word("false 0", value.text));
}

// These change the layers, so a family that has no use for one cannot describe this model.
void refuse_unread_structure(const Translation& t) {
  constexpr std::string_view structural =
      "attention_bias mlp_bias use_bias qkv_bias mamba_proj_bias use_qk_norm qk_layernorm attn_output_gate "
      "num_experts num_local_experts n_routed_experts n_shared_experts shared_expert_intermediate_size moe_latent_size "
      "kv_lora_rank index_topk attention_chunk_size hybrid_override_pattern block_configs num_kv_shared_layers "
      "cross_attention_layers add_cross_attention is_encoder_decoder use_bidirectional_attention parallel_attn "
      "multi_query sparse_attention_config mlp_layer_types indexer_types";
  for (const Node& value : t.config().children)
    if (has_word(structural, value.key) && !is_off(value) && !t.has_read(value.key))
      refuse(value, fmt::format("{} changes the layers in a way that this version cannot read for model_type {}; "
                                "describe the model inline",
                                quote(value.key), quote(t.config().find("model_type")->text)));
}

}  // namespace

Translation::Translation(const Node& config) : config_(config), model_(config.derived(Node::Kind::map)) {}

std::optional<Node> Translation::get(std::string_view theirs, const std::string& fallback) {
  read_.emplace(theirs);
  if (const Node* value = config_.find(theirs)) return value->is_null() ? std::nullopt : std::optional(*value);
  return fallback.empty() ? std::nullopt : std::optional(config_.derived(Node::Kind::scalar, fallback));
}

Node Translation::need(std::string_view theirs, const std::string& fallback) {
  std::optional<Node> value = get(theirs, fallback);
  if (!value) refuse(config_, fmt::format("the config has no '{}'", theirs));
  return std::move(*value);
}

bool Translation::flag(std::string_view theirs) {
  const std::optional<Node> value = get(theirs);
  return value && as_flag(*value);
}

std::int64_t Translation::number(std::string_view theirs, const std::string& fallback) {
  const std::optional<Node> value = get(theirs, fallback);
  return value ? as_size_or_zero(*value) : 0;
}

bool Translation::lists(std::string_view theirs, std::int64_t layer) {
  const std::optional<Node> list = get(theirs);
  if (!list) return false;
  if (std::ssize(as_list(*list)) > limits::layers) refuse_value(*list, "a list of layers");
  return std::ranges::any_of(list->children, [&](const Node& item) { return as_size_or_zero(item) == layer; });
}

void Translation::set(std::string_view ours, Node value) {
  Node* map = &model_;
  if (const std::size_t dot = ours.find('.'); dot != std::string_view::npos) {
    map = model_.find(ours.substr(0, dot));
    if (!map) map = &model_.put(ours.substr(0, dot), value.derived(Node::Kind::map));
    ours.remove_prefix(dot + 1);
  }
  map->put(ours, std::move(value));
}

void Translation::set(std::string_view ours, std::string_view text) {
  set(ours, config_.derived(Node::Kind::scalar, std::string(text)));
}

void Translation::copy(std::string_view theirs, std::string_view ours, const std::string& fallback) {
  if (std::optional<Node> value = get(theirs, fallback)) set(ours, std::move(*value));
}

std::int64_t Translation::layers() const { return Count{.most = limits::layers}(*model_.find("layers")); }

void Translation::set_list(std::string_view ours, const std::function<std::string_view(std::int64_t)>& item) {
  Node list = config_.derived(Node::Kind::list);
  for (std::int64_t layer = 0; layer < layers(); ++layer)
    list.children.push_back(config_.derived(Node::Kind::scalar, std::string(item(layer))));
  set(ours, std::move(list));
}

void Translation::set_mixers(const std::function<Mixer(std::int64_t)>& rule) {
  constexpr auto their_names =
      std::to_array<std::string_view>({"full_attention", "sliding_attention", "chunked_attention", "linear_attention"});
  const std::array kinds{model_.find("latent") ? Mixer::latent : Mixer::full, Mixer::sliding, Mixer::chunked,
                         Mixer::linear};
  const std::optional<Node> types = get("layer_types");
  if (types && std::ssize(as_list(*types)) != layers()) refuse_value(*types, "a list with one item for each layer");
  std::set<Mixer> used;
  set_list("mixers", [&](std::int64_t layer) {
    const Mixer mixer = types ? kinds.at(as_choice(types->children[layer], their_names)) : rule(layer);
    used.insert(mixer);
    return mixer_names.at(static_cast<std::size_t>(mixer));
  });
  if (!used.contains(Mixer::sliding) && model_.find("window")) model_.take("window");
  if (!used.contains(Mixer::chunked) && model_.find("chunk")) model_.take("chunk");
}

void Translation::set_feed_forwards(const std::function<FeedForward(std::int64_t)>& rule) {
  set_list("feed_forwards",
           [&](std::int64_t layer) { return feed_forward_names.at(static_cast<std::size_t>(rule(layer))); });
}

Node from_hugging_face(Node config) {
  const auto is_telling = [](const Node& child) { return has_word("model_type architectures hidden_size", child.key); };
  if (std::ranges::none_of(config.children, is_telling)) return config;
  const Node text = text_model(config);
  Translation t(text);
  translate_family(t);
  if (!t.has_read("layer_types") && t.get("layer_types")) t.set_mixers([](std::int64_t) { return Mixer::full; });
  refuse_unread_structure(t);
  translate_precision(t);
  return t.model();
}

}  // namespace streamsim
