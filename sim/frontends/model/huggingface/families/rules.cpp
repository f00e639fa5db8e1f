#include "frontends/model/huggingface/families/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "config/values.h"

namespace streamsim {
namespace {

// YaRN stretches the context that the model was trained on, whether or not the config's own limit says so.
void stretch_context(Translation& t, const Node& rope) {
  for (const Node& child : rope.children)
    if (child.is_map()) stretch_context(t, child);  // one for each type of layer
  const Node* type = rope.find("rope_type") ? rope.find("rope_type") : rope.find("type");
  const Node* factor = rope.find("factor");
  const Node* stated = t.model().find("max_positions");
  if (!type || type->text != "yarn" || !factor || factor->is_null() || !stated) return;
  const Node* original = rope.find("original_max_position_embeddings");
  if (!original || original->is_null()) original = t.config().find("max_position_embeddings");
  if (!original) return;
  const double stretched = std::min<double>(static_cast<double>(as_size(*original)) * as_amount(*factor), limits::size);
  if (stretched > static_cast<double>(as_size(*stated))) t.set("max_positions", fmt::format("{:.0f}", stretched));
}

}  // namespace

void backbone(Translation& t, const ConfigDefaults& defaults) {
  if (!t.model().find("layers")) t.set("layers", t.need("num_hidden_layers"));
  t.set("hidden", t.need("hidden_size"));
  t.set("heads", t.need("num_attention_heads", defaults.heads));
  t.set("vocab", t.need("vocab_size", defaults.vocab));
  t.copy("intermediate_size", "ffn");
  t.copy("max_position_embeddings", "max_positions", defaults.positions);
  t.copy("tie_word_embeddings", "tied_embeddings", defaults.tied);
  for (const char* key : {"rope_scaling", "rope_parameters"})
    if (const std::optional<Node> rope = t.get(key)) stretch_context(t, *rope);
}

void decoder(Translation& t, const ConfigDefaults& defaults) {
  backbone(t, defaults);
  t.copy("num_key_value_heads", "kv_heads", defaults.kv_heads);
  t.copy("head_dim", "head_dim", defaults.head_dim);
}

void attention_bias(Translation& t, const std::string& fallback) {
  t.copy("attention_bias", "qkv_bias", fallback);
  t.copy("attention_bias", "out_bias", fallback);
}

void full_every(Translation& t, const Node& period, Mixer others) {
  t.set_mixers([&](std::int64_t layer) { return (layer + 1) % as_size(period) == 0 ? Mixer::full : others; });
}

void routed_experts(Translation& t, std::string_view count, std::string_view ffn) {
  t.set("experts.count", t.need(count));
  t.set("experts.top_k", t.need("num_experts_per_tok"));
  t.set("experts.ffn", t.need(ffn));
}

FeedForward experts_if(bool sparse) { return sparse ? FeedForward::experts : FeedForward::dense; }

}  // namespace streamsim
