#include "scenario/hugging_face.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "scenario/fields.h"
#include "scenario/values.h"

namespace streamsim {
namespace {

// A config on its way to the inline form.
class Translation {
 public:
  explicit Translation(const Node& config) : config_(config), model_(config.derived(Node::Kind::map)) {}

  Node finish() { return std::move(model_); }

  // As in transformers, an absent key takes the family's default, and a null one is off.
  std::optional<Node> get(std::string_view theirs, const std::string& fallback = "") const {
    const Node* value = config_.find(theirs);
    if (value) return value->is_null() ? std::nullopt : std::optional(*value);
    return fallback.empty() ? std::nullopt : std::optional(scalar(fallback));
  }

  Node need(std::string_view theirs) const {
    std::optional<Node> value = get(theirs);
    if (!value) refuse(config_, fmt::format("the config has no '{}'", theirs));
    return std::move(*value);
  }

  void copy(std::string_view theirs, std::string_view ours, const std::string& fallback = "") {
    if (std::optional<Node> value = get(theirs, fallback)) set(ours, std::move(*value));
  }

  void set(std::string_view ours, Node value) { model_.put(ours, std::move(value)); }
  void turn_on(std::string_view ours) { set(ours, scalar("true")); }
  Node scalar(const std::string& text) const { return config_.derived(Node::Kind::scalar, text); }
  Node list() const { return config_.derived(Node::Kind::list); }

 private:
  const Node& config_;
  Node model_;
};

std::int64_t layer_count(const Translation& t) { return Count{.most = limits::layers}(t.need("num_hidden_layers")); }

// These widths have no default here: a config that lacks one is more likely cut short than meant.
void dense_decoder(Translation& t, const std::string& kv_heads, const std::string& positions) {
  t.set("layers", t.need("num_hidden_layers"));
  t.set("hidden", t.need("hidden_size"));
  t.set("heads", t.need("num_attention_heads"));
  t.set("ffn", t.need("intermediate_size"));
  t.set("vocab", t.need("vocab_size"));
  t.copy("num_key_value_heads", "kv_heads", kv_heads);
  t.copy("head_dim", "head_dim");
  t.copy("max_position_embeddings", "max_positions", positions);
  t.copy("tie_word_embeddings", "tied_embeddings");
}

void attention_bias(Translation& t) {
  t.copy("attention_bias", "qkv_bias");
  t.copy("attention_bias", "out_bias");
}

// Unless layer_types says otherwise, the layers from `first_sliding` on slide.
void sliding_window(Translation& t, std::int64_t first_sliding) {
  constexpr auto their_names = std::to_array<std::string_view>({"full_attention", "sliding_attention"});
  if (!t.get("sliding_window", "4096")) return;
  t.copy("sliding_window", "window", "4096");
  const std::int64_t layers = layer_count(t);
  const std::optional<Node> types = t.get("layer_types");
  if (types && std::ssize(as_list(*types)) != layers) refuse_value(*types, "a list with one item for each layer");
  if (!types && first_sliding == 0) return;
  Node mixers = t.list();
  for (std::int64_t layer = 0; layer < layers; ++layer) {
    const bool slides = types ? as_choice(types->children[layer], their_names) == 1 : layer >= first_sliding;
    mixers.children.push_back(t.scalar(slides ? "sliding" : "full"));
  }
  t.set("mixers", std::move(mixers));
}

void qwen_window(Translation& t) {
  const std::optional<Node> used = t.get("use_sliding_window");
  const std::optional<Node> full_layers = t.get("max_window_layers", "28");
  if (used && as_flag(*used)) sliding_window(t, full_layers ? as_size_or_zero(*full_layers) : 0);
}

void llama(Translation& t) {
  dense_decoder(t, "", "2048");
  attention_bias(t);
  t.copy("mlp_bias", "mlp_bias");
}

void mistral(Translation& t) {
  dense_decoder(t, "8", "131072");
  sliding_window(t, 0);
}

void qwen2(Translation& t) {
  dense_decoder(t, "32", "32768");
  t.turn_on("qkv_bias");
  qwen_window(t);
}

void qwen3(Translation& t) {
  dense_decoder(t, "32", "32768");
  t.copy("head_dim", "head_dim", "128");
  t.turn_on("qk_norm");
  attention_bias(t);
  qwen_window(t);
}

struct ModelFamily {
  std::string_view model_type;
  void (*translate)(Translation&);
};

constexpr auto families =
    std::to_array<ModelFamily>({{"llama", llama}, {"mistral", mistral}, {"qwen2", qwen2}, {"qwen3", qwen3}});

const ModelFamily& family_of(const Node& model_type) {
  Words known;
  for (const ModelFamily& family : families) {
    if (family.model_type == as_text(model_type)) return family;
    known.emplace_back(family.model_type);
  }
  refuse(model_type, fmt::format("model_type {} is not supported by this version, which reads {}. Describe a dense "
                                 "model inline: model: {{layers: 32, hidden: 4096, heads: 32, kv_heads: 8, ffn: 14336, "
                                 "vocab: 128256}}",
                                 quote(model_type.text), join(known)));
}

}  // namespace

bool is_hugging_face_config(const Node& file) {
  return std::ranges::any_of(
      file.children, [](const Node& child) { return has_word("model_type architectures hidden_size", child.key); });
}

Node from_hugging_face(const Node& config) {
  Translation translation(config);
  const ModelFamily& family = family_of(translation.need("model_type"));
  if (const std::optional<Node> quantization = translation.get("quantization_config"))
    refuse_unsupported(quantization->key_where(), quantization->key);
  family.translate(translation);
  return translation.finish();
}

}  // namespace streamsim
