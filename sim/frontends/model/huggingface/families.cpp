#include <fmt/core.h>

#include <array>

#include "config/fields.h"
#include "config/values.h"
#include "frontends/model/huggingface/translation.h"

namespace streamsim {
namespace {

// What a family's config class assumes. A width without one is needed: a config that lacks it is likely cut short.
struct Defaults {
  std::string positions;
  std::string kv_heads;
  std::string head_dim;
  std::string heads;
  std::string vocab;
  std::string tied;
};

void backbone(Translation& t, const Defaults& defaults) {
  t.set("layers", t.need("num_hidden_layers"));
  t.set("hidden", t.need("hidden_size"));
  t.set("heads", t.need("num_attention_heads", defaults.heads));
  t.set("vocab", t.need("vocab_size", defaults.vocab));
  t.copy("intermediate_size", "ffn");
  t.copy("max_position_embeddings", "max_positions", defaults.positions);
  t.copy("tie_word_embeddings", "tied_embeddings", defaults.tied);
}

void decoder(Translation& t, const Defaults& defaults) {
  backbone(t, defaults);
  t.copy("num_key_value_heads", "kv_heads", defaults.kv_heads);
  t.copy("head_dim", "head_dim", defaults.head_dim);
}

void attention_bias(Translation& t, const std::string& fallback = "") {
  t.copy("attention_bias", "qkv_bias", fallback);
  t.copy("attention_bias", "out_bias", fallback);
}

// The last layer of each period has full attention.
void full_every(Translation& t, const Node& period, Mixer others) {
  t.set_mixers([&](std::int64_t layer) { return (layer + 1) % as_size(period) == 0 ? Mixer::full : others; });
}

void routed_experts(Translation& t, std::string_view count, std::string_view ffn) {
  t.set("experts.count", t.need(count));
  t.set("experts.top_k", t.need("num_experts_per_tok"));
  t.set("experts.ffn", t.need(ffn));
}

FeedForward experts_if(bool sparse) { return sparse ? FeedForward::experts : FeedForward::dense; }

void llama(Translation& t) {
  decoder(t, {.positions = "2048"});
  attention_bias(t);
  t.copy("mlp_bias", "mlp_bias");
}

// Its norms on q and k have no weights, and are left out.
void llama4(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "8", .head_dim = "128"});
  attention_bias(t);
  t.get("use_qk_norm");
  routed_experts(t, "num_local_experts", "intermediate_size");
  t.copy("intermediate_size", "experts.shared_ffn");
  t.copy("intermediate_size_mlp", "ffn", "16384");
  const std::int64_t step = as_size(t.need("interleave_moe_layer_step", "1"));
  t.set_feed_forwards([&](std::int64_t layer) {
    return experts_if(t.get("moe_layers") ? t.lists("moe_layers", layer) : (layer + 1) % step == 0);
  });
  t.copy("attention_chunk_size", "chunk", "8192");
  if (!t.model().find("chunk")) return;
  const std::optional<Node> rope = t.get("no_rope_layers");  // despite its name, 1 marks a layer with rope
  if (!rope || as_list(*rope).empty()) return full_every(t, t.need("no_rope_layer_interval", "4"), Mixer::chunked);
  if (std::ssize(rope->children) < t.layers()) refuse_value(*rope, "a list with one item for each layer");
  t.set_mixers(
      [&](std::int64_t layer) { return Count{0, 1}(rope->children[layer]) == 1 ? Mixer::chunked : Mixer::full; });
}

void mistral(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "8"});
  t.copy("sliding_window", "window", "4096");
}

void mixtral(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "8"});
  t.copy("sliding_window", "window");
  routed_experts(t, "num_local_experts", "intermediate_size");
}

void phi3(Translation& t) {
  decoder(t, {.positions = "4096"});
  t.copy("sliding_window", "window");
}

void qwen_window(Translation& t, std::int64_t first_sliding) {
  if (!t.flag("use_sliding_window") || !t.get("sliding_window", "4096")) return;
  t.copy("sliding_window", "window", "4096");
  t.set_mixers([&](std::int64_t layer) { return layer >= first_sliding ? Mixer::sliding : Mixer::full; });
}

void qwen_experts(Translation& t) {
  routed_experts(t, t.get("num_local_experts") && !t.get("num_experts") ? "num_local_experts" : "num_experts",
                 "moe_intermediate_size");
  const std::int64_t step = as_size(t.need("decoder_sparse_step", "1"));
  t.set_feed_forwards(
      [&](std::int64_t layer) { return experts_if((layer + 1) % step == 0 && !t.lists("mlp_only_layers", layer)); });
}

void qwen2(Translation& t) {
  decoder(t, {.positions = "32768", .kv_heads = "32"});
  t.turn_on("qkv_bias");
  qwen_window(t, t.number("max_window_layers", "28"));
}

void qwen3(Translation& t) {
  decoder(t, {.positions = "32768", .kv_heads = "32", .head_dim = "128"});
  t.turn_on("qk_norm");
  attention_bias(t);
  qwen_window(t, t.number("max_window_layers", "28"));
}

void qwen3_moe(Translation& t) {
  decoder(t, {.positions = "32768", .kv_heads = "4"});
  t.turn_on("qk_norm");
  t.get("use_qk_norm");  // some carry it, and the norms are there whatever it says
  attention_bias(t);
  qwen_window(t, 0);
  qwen_experts(t);
}

void qwen_hybrid(Translation& t, const std::string& kv_heads) {
  decoder(t, {.positions = "32768", .kv_heads = kv_heads, .head_dim = "256"});
  t.turn_on("qk_norm");
  attention_bias(t);
  t.copy("attn_output_gate", "output_gate", "true");
  t.set("linear.key_heads", t.need("linear_num_key_heads"));
  t.set("linear.value_heads", t.need("linear_num_value_heads"));
  t.set("linear.key_dim", t.need("linear_key_head_dim"));
  t.set("linear.value_dim", t.need("linear_value_head_dim"));
  t.copy("linear_conv_kernel_dim", "linear.conv");
  full_every(t, t.need("full_attention_interval", "4"), Mixer::linear);
}

void qwen3_5(Translation& t) { qwen_hybrid(t, "4"); }

void qwen3_next(Translation& t) {
  qwen_hybrid(t, "2");
  qwen_experts(t);
  t.set("experts.shared_ffn", t.need("shared_expert_intermediate_size"));
  if (t.number("shared_expert_intermediate_size") > 0) t.turn_on("experts.shared_gate");
}

void deepseek_experts(Translation& t) {
  routed_experts(t, "n_routed_experts", "moe_intermediate_size");
  t.set("dense_layers", t.need("first_k_dense_replace"));
  if (!t.config().find("n_shared_experts")) t.need("n_shared_experts");
  t.set("experts.shared_ffn", std::to_string(t.number("n_shared_experts") * t.number("moe_intermediate_size")));
  const std::int64_t step = as_size(t.need("moe_layer_freq", "1"));
  if (step > 1) t.set_feed_forwards([&](std::int64_t layer) { return experts_if(layer % step == 0); });
  if (const std::optional<Node> method = t.get("topk_method"); method && method->text == "greedy") return;
  t.copy("n_group", "experts.groups");
  t.copy("topk_group", "experts.top_groups");
}

void deepseek(Translation& t) {
  backbone(t, {.positions = "4096"});
  t.copy("q_lora_rank", "latent.q_rank", "1536");
  t.set("latent.kv_rank", t.need("kv_lora_rank"));
  t.copy("qk_nope_head_dim", "latent.nope_dim");
  t.copy("qk_rope_head_dim", "latent.rope_dim");
  t.copy("v_head_dim", "latent.v_dim");
  deepseek_experts(t);
}

void deepseek_sparse(Translation& t) {
  deepseek(t);
  t.set("latent.index_heads", t.need("index_n_heads"));
  t.set("latent.index_dim", t.need("index_head_dim"));
  t.set("latent.index_top_k", t.need("index_topk"));
}

void glm4_moe(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "8"});
  t.copy("attention_bias", "qkv_bias");
  t.copy("use_qk_norm", "qk_norm");
  deepseek_experts(t);
}

void gemma(Translation& t, const std::string& positions, const std::string& vocab, const std::string& period) {
  decoder(t,
          {.positions = positions, .kv_heads = "4", .head_dim = "256", .heads = "8", .vocab = vocab, .tied = "true"});
  attention_bias(t);
  t.turn_on("post_norms");
  t.copy("sliding_window", "window", "4096");
  if (t.model().find("window")) full_every(t, t.need("sliding_window_pattern", period), Mixer::sliding);
}

void gemma2(Translation& t) { gemma(t, "8192", "256000", "2"); }

void gemma3(Translation& t) {
  gemma(t, "131072", "262208", "6");
  t.turn_on("qk_norm");
}

void gpt_oss(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "8", .head_dim = "64"});
  attention_bias(t, "true");
  t.turn_on("attention_sinks");
  t.copy("sliding_window", "window", "128");
  t.set_mixers([](std::int64_t layer) { return layer % 2 == 0 ? Mixer::sliding : Mixer::full; });
  routed_experts(t, "num_local_experts", "intermediate_size");
  t.turn_on("experts.bias");
}

void nemotron_h(Translation& t) {
  decoder(t, {.positions = "4096", .kv_heads = "8", .head_dim = "128"});
  if (!t.get("head_dim")) t.copy("attention_head_dim", "head_dim");
  attention_bias(t);
  t.copy("mlp_bias", "mlp_bias");
  t.set("gated_mlp", "false");
  t.set("mamba.heads", t.need("mamba_num_heads"));
  t.set("mamba.head_dim", t.need("mamba_head_dim"));
  t.set("mamba.state", t.need("ssm_state_size"));
  t.set("mamba.groups", t.need("n_groups"));
  t.copy("conv_kernel", "mamba.conv");
  t.copy("use_conv_bias", "mamba.conv_bias");
  const Node pattern = t.need("hybrid_override_pattern");
  const std::string& letters = pattern.text;
  if (std::ssize(letters) != t.layers() || letters.find_first_not_of("M*-") != std::string::npos)
    refuse_value(pattern, "one of M, * and - for each layer");
  t.set_mixers([&](std::int64_t layer) {
    if (letters[layer] == '-') return Mixer::none;
    return letters[layer] == 'M' ? Mixer::mamba : Mixer::full;
  });
  t.set_feed_forwards(
      [&](std::int64_t layer) { return letters[layer] == '-' ? FeedForward::dense : FeedForward::none; });
}

void gpt2(Translation& t) {
  t.set("layers", t.need("n_layer"));
  t.set("hidden", t.need("n_embd"));
  t.set("heads", t.need("n_head"));
  t.set("vocab", t.need("vocab_size"));
  t.set("ffn", std::to_string(4 * t.number("n_embd")));
  t.copy("n_inner", "ffn");
  t.copy("n_positions", "max_positions", "1024");
  t.copy("tie_word_embeddings", "tied_embeddings", "true");
  t.set("gated_mlp", "false");
  for (const char* key : {"qkv_bias", "out_bias", "mlp_bias", "layer_norm", "learned_positions"}) t.turn_on(key);
}

struct ModelFamily {
  std::string_view model_types;
  void (*translate)(Translation&);
};

constexpr auto families = std::to_array<ModelFamily>({{"deepseek_v2 deepseek_v3", deepseek},
                                                      {"deepseek_v32", deepseek_sparse},
                                                      {"gemma2", gemma2},
                                                      {"gemma3 gemma3_text", gemma3},
                                                      {"glm4_moe", glm4_moe},
                                                      {"gpt2", gpt2},
                                                      {"gpt_oss", gpt_oss},
                                                      {"llama", llama},
                                                      {"llama4 llama4_text", llama4},
                                                      {"mistral", mistral},
                                                      {"mixtral", mixtral},
                                                      {"nemotron_h", nemotron_h},
                                                      {"phi3", phi3},
                                                      {"qwen2", qwen2},
                                                      {"qwen3", qwen3},
                                                      {"qwen3_5 qwen3_5_text", qwen3_5},
                                                      {"qwen3_moe", qwen3_moe},
                                                      {"qwen3_next", qwen3_next}});

}  // namespace

void translate_family(Translation& t) {
  const Node type = t.need("model_type");
  Words known;
  for (const ModelFamily& family : families) {
    if (has_word(family.model_types, canonical(as_text(type)))) return family.translate(t);
    known.push_back(join(split(family.model_types, ' ')));
  }
  refuse(type, fmt::format("model_type {} is not supported by this version, which reads {}. Describe the model inline, "
                           "as in model: {{layers: 32, hidden: 4096, heads: 32, kv_heads: 8, ffn: 14336, vocab: "
                           "128256}}; add experts: {{count: 8, top_k: 2, ffn: 14336}} for expert layers",
                           quote(type.text), join(known)));
}

}  // namespace streamsim
