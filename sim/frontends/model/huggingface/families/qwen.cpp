#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "config/values.h"
#include "frontends/model/huggingface/families/rules.h"

namespace streamsim {
namespace {

void qwen_window(Translation& t, std::int64_t first_sliding) {
  if (!t.flag("use_sliding_window") || !t.get("sliding_window", "4096")) return;
  t.copy("sliding_window", "window", "4096");
  t.set_mixers([&](std::int64_t layer) { return layer >= first_sliding ? Mixer::sliding : Mixer::full; });
}

void qwen_experts(Translation& t) {
  t.names.shared = "mlp.shared_expert";
  routed_experts(t, t.get("num_local_experts") && !t.get("num_experts") ? "num_local_experts" : "num_experts",
                 "moe_intermediate_size");
  const std::int64_t step = as_size(t.need("decoder_sparse_step", "1"));
  t.set_feed_forwards(
      [&](std::int64_t layer) { return experts_if((layer + 1) % step == 0 && !t.lists("mlp_only_layers", layer)); });
}

void with_shared_expert(Translation& t) {
  qwen_experts(t);
  t.set("experts.shared_ffn", t.need("shared_expert_intermediate_size"));
  if (t.number("shared_expert_intermediate_size") > 0) t.turn_on("experts.shared_gate");
}

void qwen2(Translation& t) {
  decoder(t, {.positions = "32768", .kv_heads = "32"});
  t.turn_on("qkv_bias");
  qwen_window(t, t.number("max_window_layers", "28"));
}

void qwen2_moe(Translation& t) {
  decoder(t, {.positions = "32768", .kv_heads = "16"});
  t.copy("qkv_bias", "qkv_bias", "true");
  if (t.flag("use_sliding_window")) t.lack(t.need("use_sliding_window"), "sliding windows");
  with_shared_expert(t);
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
  with_shared_expert(t);
}

}  // namespace

std::span<const ModelFamily> qwen_families() {
  static constexpr auto families =
      std::to_array<ModelFamily>({{"qwen2", qwen2},
                                  {"qwen2_vl qwen2_vl_text", qwen2, Tower::qwen2},
                                  {"qwen2_5_vl qwen2_5_vl_text", qwen2, Tower::qwen2_5},
                                  {"qwen2_moe", qwen2_moe},
                                  {"qwen3 qwen3_vl qwen3_vl_text", qwen3, Tower::qwen3},
                                  {"qwen3_moe qwen3_vl_moe qwen3_vl_moe_text", qwen3_moe, Tower::qwen3},
                                  {"qwen3_5 qwen3_5_text", qwen3_5, Tower::qwen3},
                                  {"qwen3_next qwen3_5_moe qwen3_5_moe_text", qwen3_next, Tower::qwen3}});
  return families;
}

}  // namespace streamsim
