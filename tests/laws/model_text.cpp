// A drawn model as the keys that a user would write.
#include "laws/written.h"

namespace streamsim::testing::laws {
namespace {

// Those in which a layer departs from the usual one.
Written own_keys(const Layer& it, const Layer& usual) {
  const bool is_grouped = it.is_grouped_query();
  Written keys;
  keys.key("heads", it.heads, it.heads != usual.heads);
  keys.key("kv_heads", it.kv_heads, is_grouped && it.kv_heads != usual.kv_heads);
  keys.key("head_dim", it.head_dim, is_grouped && it.head_dim != usual.head_dim);
  keys.key("v_head_dim", it.v_head_dim, is_grouped && it.v_head_dim != usual.v_head_dim);
  keys.key("ffn", it.ffn, it.feed_forward == "dense" && it.ffn != usual.ffn);
  keys.key("window", it.window, it.mixer == "sliding" && it.window != usual.window);
  keys.key("experts", fmt::format("{{ffn: {}}}", it.expert_ffn),
           it.feed_forward == "experts" && it.expert_ffn != usual.expert_ffn);
  keys.key("compressed", fmt::format("{{ratio: {}, sparse: {}}}", it.ratio, it.sparse),
           it.mixer == "compressed" && it.ratio != usual.ratio);
  keys.key("latent", "{shares_index: true}", it.shares_index);
  keys.flag("keys_as_values", it.keys_as_values);
  keys.flag("shares_cache", it.shares_cache);
  keys.word("parallel_mlp", it.parallel_mlp, it.parallel_mlp != "none");
  return keys;
}

void write_layers(const Model& model, Written& keys) {
  std::vector<std::string> mixers;
  std::vector<std::string> feed_forwards;
  std::vector<std::string> items;
  for (const Layer& layer : model.layers) {
    keys.choices.insert("mixers: " + mixers.emplace_back(layer.mixer));
    keys.choices.insert("feed_forwards: " + feed_forwards.emplace_back(layer.feed_forward));
    if (layer.mixer == "compressed") keys.choices.insert(fmt::format("ratio: {}", layer.ratio));
    Written own = own_keys(layer, model.usual);
    for (const std::string& choice : own.choices) keys.choices.insert("per_layer " + choice);
    own.key("layers", fmt::format("[{}]", layer.index), !own.entries.empty());
    if (!own.entries.empty()) items.push_back(own.text());
  }
  keys.key("layers", model.layers.size());
  keys.list("mixers", mixers);
  keys.list("feed_forwards", feed_forwards);
  keys.list("per_layer", items);
}

void write_mixers(const Model& model, Written& keys) {
  const Layer& usual = model.usual;
  const bool is_grouped = model.has("full") || model.has("sliding") || model.has("chunked");
  keys.key("heads", usual.heads);
  keys.key("kv_heads", usual.kv_heads, is_grouped);
  keys.key("head_dim", usual.head_dim, is_grouped);
  keys.key("v_head_dim", usual.v_head_dim, is_grouped);
  keys.word("qk_norm_kind", model.qk_norm_kind, is_grouped && model.qk_norm);
  keys.flag("qk_norm", is_grouped && model.qk_norm);
  keys.flag("qkv_bias", is_grouped && model.qkv_bias);
  keys.flag("out_bias", is_grouped && model.out_bias);
  keys.flag("attention_sinks", is_grouped && model.attention_sinks);
  keys.flag("output_gate", is_grouped && model.output_gate);
  keys.key("window", usual.window, model.has("sliding"));
  keys.key("chunk", model.chunk, model.has("chunked"));
  const auto indexer = [](const auto& it) {
    return fmt::format(", index_heads: {}, index_dim: {}, index_top_k: {}", it.index_heads, it.index_dim,
                       it.index_top_k);
  };
  if (const auto& it = model.latent; model.has("latent")) {
    keys.key("latent",
             fmt::format("{{q_rank: {}, kv_rank: {}, nope_dim: {}, rope_dim: {}, v_dim: {}{}}}", it.q_rank, it.kv_rank,
                         it.nope_dim, it.rope_dim, it.v_dim, it.index_heads > 0 ? indexer(it) : ""));
    keys.choices.insert(it.index_heads > 0 ? "an indexer" : "no indexer");
  }
  if (const auto& it = model.compressed; model.has("compressed"))
    keys.key(
        "compressed",
        fmt::format("{{head_dim: {}, q_rank: {}, out_groups: {}, out_rank: {}, window: {}, ratio: {}, sparse: {}{}}}",
                    it.head_dim, it.q_rank, it.out_groups, it.out_rank, it.window, usual.ratio, usual.sparse,
                    indexer(it)));
  if (const auto& it = model.linear; model.has("linear"))
    keys.key("linear", fmt::format("{{key_heads: {}, value_heads: {}, key_dim: {}, value_dim: {}, conv: {}}}",
                                   it.key_heads, it.value_heads, it.key_dim, it.value_dim, it.conv));
  if (const auto& it = model.mamba; model.has("mamba"))
    keys.key("mamba", fmt::format("{{heads: {}, head_dim: {}, state: {}, groups: {}, conv: {}}}", it.heads, it.head_dim,
                                  it.state, it.groups, it.conv));
}

void write_experts(const Model& model, Written& keys) {
  const auto& it = model.experts;
  Written own;
  for (const auto& [name, count] : {std::pair{"count", it.count},
                                    {"top_k", it.top_k},
                                    {"ffn", model.usual.expert_ffn},
                                    {"shared_ffn", it.shared_ffn},
                                    {"groups", it.groups},
                                    {"top_groups", it.top_groups},
                                    {"latent", it.latent}})
    own.key(name, count, count > 0);
  own.flag("shared_gate", it.shared_gate);
  own.flag("bias", it.bias);
  own.flag("own_norms", it.own_norms);
  keys.key("experts", own.text());
  for (const std::string& choice : own.choices) keys.choices.insert("experts." + choice);
}

}  // namespace

Written model_keys(const Model& model) {
  Written keys;
  write_layers(model, keys);
  write_mixers(model, keys);
  if (model.has("experts")) write_experts(model, keys);
  keys.key("hidden", model.hidden);
  keys.key("vocab", model.vocab);
  keys.key("max_positions", model.max_positions);
  keys.key("ffn", model.usual.ffn, model.has("dense"));
  keys.key("gated_mlp", model.gated_mlp);
  keys.key("residual_streams", model.residual_streams, model.residual_streams > 1);
  keys.key("layer_embedding", fmt::format("{{width: {}}}", model.slice_width), model.slice_width > 0);
  keys.key("vision_parameters", model.vision_parameters, model.vision_parameters > 0);
  keys.flag("tied_embeddings", model.tied_embeddings);
  keys.flag("mlp_bias", model.mlp_bias);
  keys.flag("layer_norm", model.layer_norm);
  keys.flag("bias_free_norms", model.bias_free_norms);
  keys.flag("post_norms", model.post_norms && !model.post_norms_only);
  keys.flag("post_norms_only", model.post_norms_only);
  keys.flag("learned_positions", model.learned_positions);
  return keys;
}

}  // namespace streamsim::testing::laws
