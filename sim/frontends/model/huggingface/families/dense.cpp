// Families with no experts, apart from those of Qwen and Gemma.
#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "config/values.h"
#include "frontends/model/huggingface/families/rules.h"

namespace streamsim {
namespace {

void llama(Translation& t) {
  decoder(t, {.positions = "2048"});
  attention_bias(t);
  t.copy("mlp_bias", "mlp_bias");
}

void smollm3(Translation& t) {
  decoder(t, {.positions = "32768", .kv_heads = "4", .tied = "true"});
  attention_bias(t);
  t.copy("mlp_bias", "mlp_bias");
  t.copy("sliding_window", "window");
  t.set_mixers([](std::int64_t) { return Mixer::full; });
}

void seed_oss(Translation& t) {
  decoder(t, {.positions = "524288", .kv_heads = "8", .head_dim = "128"});
  t.copy("attention_bias", "qkv_bias", "true");
  t.copy("attention_out_bias", "out_bias");
  t.copy("mlp_bias", "mlp_bias");
}

void ministral3(Translation& t) {
  decoder(t, {.positions = "262144", .kv_heads = "8", .head_dim = "128"});
  t.copy("sliding_window", "window");
}

// A vision tower around one of three language models.
void mistral3(Translation& t) {
  const std::string inner = t.need("text_model_type", "mistral").text;
  if (inner == "mistral4") return deepseek_family(t);
  return inner == "ministral3" ? ministral3(t) : mistral_family(t);
}

void phi3(Translation& t) {
  decoder(t, {.positions = "4096"});
  t.copy("sliding_window", "window");
  t.names.qkv = "qkv_proj";
  t.names.name_mlp("gate_up_proj", "gate_up_proj", "down_proj");
}

void glm4(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "2", .head_dim = "128"});
  t.copy("attention_bias", "qkv_bias", "true");
  t.names.name_mlp("gate_up_proj", "gate_up_proj", "down_proj");
  t.turn_on("post_norms");
}

void cohere(Translation& t) {
  decoder(t, {.positions = "8192", .tied = "true"});
  attention_bias(t);
  t.turn_on("layer_norm");
  t.turn_on("bias_free_norms");
  t.set("parallel_mlp", "shared_norm");
  if (!t.flag("use_qk_norm")) return;
  t.turn_on("qk_norm");
  t.set("qk_norm_kind", "per_head");
}

// Three layers in four have a window.
void mostly_sliding(Translation& t) {
  t.copy("sliding_window", "window", "4096");
  if (!t.model().find("window")) return;
  const Node period = t.need("sliding_window_pattern", "4");
  full_every(t, parse_number(period.text) ? period : t.scalar(std::to_string(period.text.size())), Mixer::sliding);
}

void cohere2(Translation& t) {
  cohere(t);
  mostly_sliding(t);
}

void exaone4(Translation& t) {
  decoder(t, {.positions = "2048", .kv_heads = "32"});
  t.turn_on("qk_norm");
  t.turn_on("post_norms_only");
  mostly_sliding(t);
}

void olmo2(Translation& t) {
  decoder(t, {.positions = "2048"});
  attention_bias(t);
  t.turn_on("qk_norm");
  t.set("qk_norm_kind", "across_heads");
  t.turn_on("post_norms_only");
}

void olmo3(Translation& t) {
  olmo2(t);
  mostly_sliding(t);
}

void falcon(Translation& t) {
  backbone(t, {.positions = "2048", .tied = "true"});
  t.names = {.attention = "self_attention", .qkv = "query_key_value", .out = "dense"};
  t.names.name_mlp("", "dense_h_to_4h", "dense_4h_to_h");
  t.set("ffn", std::to_string(4 * t.number("hidden_size")));
  t.copy("ffn_hidden_size", "ffn");
  t.set("gated_mlp", "false");
  t.turn_on("layer_norm");
  for (const char* key : {"qkv_bias", "out_bias", "mlp_bias"}) t.copy("bias", key);
  const bool is_new = t.flag("new_decoder_architecture");
  if (t.flag("multi_query", "true")) t.set("kv_heads", "1");
  if (is_new) t.set("kv_heads", t.get("num_kv_heads").value_or(t.need("num_attention_heads")));
  const bool has_two_norms = is_new && t.number("num_ln_in_parallel_attn") != 1;
  if (t.flag("parallel_attn", "true")) t.set("parallel_mlp", has_two_norms ? "own_norm" : "shared_norm");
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
  t.names = {.attention = "attn", .qkv = "c_attn", .out = "c_proj", .up = "c_fc", .down = "c_proj"};
  t.set("gated_mlp", "false");
  for (const char* key : {"qkv_bias", "out_bias", "mlp_bias", "layer_norm", "learned_positions"}) t.turn_on(key);
}

}  // namespace

std::span<const ModelFamily> dense_families() {
  static constexpr auto families = std::to_array<ModelFamily>({{"cohere", cohere},
                                                               {"cohere2", cohere2},
                                                               {"exaone4", exaone4},
                                                               {"falcon", falcon},
                                                               {"glm4", glm4},
                                                               {"gpt2", gpt2},
                                                               {"llama granite", llama},
                                                               {"mistral ministral", mistral_family},
                                                               {"ministral3", ministral3},
                                                               {"mistral3", mistral3, Tower::pixtral},
                                                               {"olmo2", olmo2},
                                                               {"olmo3", olmo3},
                                                               {"phi3", phi3},
                                                               {"seed_oss", seed_oss},
                                                               {"smollm3", smollm3}});
  return families;
}

void mistral_family(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "8"});
  t.copy("sliding_window", "window", "4096");
}

}  // namespace streamsim
