// DeepSeek, and the families that are built like it: Kimi and GLM.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "config/fields.h"
#include "config/values.h"
#include "frontends/model/huggingface/families/rules.h"

namespace streamsim {
namespace {

void indexer_widths(Translation& t, const std::string& section) {
  t.set(section + ".index_heads", t.need("index_n_heads"));
  t.set(section + ".index_dim", t.need("index_head_dim"));
  t.set(section + ".index_top_k", t.need("index_topk"));
}

void deepseek_sparse(Translation& t) {
  deepseek_family(t);
  indexer_widths(t, "latent");
}

// Some of its layers may take the picks of an earlier layer's indexer, which a config can say in three ways.
void glm_sparse(Translation& t) {
  deepseek_sparse(t);
  const std::optional<Node> types = t.by_layer("indexer_types");
  const std::optional<Node> pattern = t.get("index_topk_pattern");
  const std::int64_t period = std::max<std::int64_t>(1, t.number("index_topk_freq"));
  const std::int64_t offset = t.number("index_skip_topk_offset", "2");
  const auto shares = [&](std::int64_t layer) {
    if (types) return types->children[layer].text == "shared";
    if (!pattern) return std::max<std::int64_t>(0, layer - offset + 1) % period != 0;
    if (layer < std::ssize(pattern->children)) return pattern->children[layer].text == "shared";
    return layer < std::ssize(pattern->text) && pattern->text[layer] == 'S';
  };
  t.change(shares, {{"latent.shares_index", t.scalar("true")}});
}

void glm4_moe(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "8"});
  t.copy("attention_bias", "qkv_bias");
  t.copy("use_qk_norm", "qk_norm");
  if (!t.config().find("n_shared_experts")) t.need("n_shared_experts");
  deepseek_experts(t);
}

// The first configs list each layer's ratio, and transformers 5 saves a type for each layer and a ratio for each type.
void compression_by_layer(Translation& t) {
  const std::optional<Node> types = t.by_layer("layer_types");
  const std::optional<Node> ratios = t.by_layer("compress_ratios");
  if (!types && !ratios) t.need("compress_ratios");
  const auto type_of = [&](std::int64_t layer) -> std::string {
    if (types) return as_text(types->children[layer]);
    const std::int64_t ratio = as_size_or_zero(ratios->children[layer]);
    if (ratio != 0 && ratio != 4 && ratio != 128)
      t.lack(ratios->children[layer], fmt::format("a compression of {}", ratio));
    if (ratio == 0) return "sliding_attention";
    return ratio == 4 ? "compressed_sparse_attention" : "heavily_compressed_attention";
  };
  for (std::int64_t layer = 0; types && layer < t.layers(); ++layer)
    if (!has_word("sliding_attention compressed_sparse_attention heavily_compressed_attention", type_of(layer)))
      t.lack(types->children[layer], "layers of type " + quote(type_of(layer)));
  const std::optional<Node> rates = t.get("compress_rates");
  const auto compress = [&](std::string_view type, std::string_view usual_ratio, std::string_view sparse) {
    const Node ratio = rates && rates->find(type) ? *rates->find(type) : t.scalar(usual_ratio);
    t.change([&](std::int64_t layer) { return type_of(layer) == type; },
             {{"compressed.ratio", ratio}, {"compressed.sparse", t.scalar(sparse)}});
  };
  compress("compressed_sparse_attention", "4", "true");
  compress("heavily_compressed_attention", "128", "false");
}

void deepseek_v4(Translation& t) {
  backbone(t, {.positions = "1048576"});
  t.copy("hc_mult", "residual_streams", "4");
  t.set("compressed.head_dim", t.need("head_dim"));
  t.set("compressed.q_rank", t.need("q_lora_rank"));
  t.set("compressed.out_groups", t.need("o_groups"));
  t.set("compressed.out_rank", t.need("o_lora_rank"));
  t.copy("sliding_window", "compressed.window");
  indexer_widths(t, "compressed");
  compression_by_layer(t);
  deepseek_experts(t);
}

}  // namespace

std::span<const ModelFamily> deepseek_families() {
  static constexpr auto families =
      std::to_array<ModelFamily>({{"deepseek_v2 deepseek_v3 glm4_moe_lite kimi_k2 mistral4", deepseek_family},
                                  {"deepseek_v32", deepseek_sparse},
                                  {"deepseek_v4", deepseek_v4},
                                  {"glm4_moe", glm4_moe},
                                  {"glm_moe_dsa", glm_sparse},
                                  {"kimi_k25", deepseek_family, Tower::moonvit}});
  return families;
}

void deepseek_experts(Translation& t) {
  routed_experts(t, "n_routed_experts", "moe_intermediate_size");
  const bool is_v4 = t.model().find("compressed") != nullptr;
  const std::optional<Node> step = t.get("moe_layer_freq", "1");
  if (t.get("mlp_layer_types") || (step && step->is_list())) {
    const std::optional<Node> listed = step && step->is_list() ? t.by_layer("moe_layer_freq") : std::nullopt;
    t.set_feed_forwards([&](std::int64_t layer) { return experts_if(Count{0, 1}(listed->children[layer]) == 1); });
  } else {
    t.set("dense_layers", t.need("first_k_dense_replace", is_v4 ? "0" : ""));
    if (step && as_size(*step) > 1)
      t.set_feed_forwards([&](std::int64_t layer) { return experts_if(layer % as_size(*step) == 0); });
  }
  t.set("experts.shared_ffn", std::to_string(t.number("n_shared_experts") * t.number("moe_intermediate_size")));
  if (const std::optional<Node> method = t.get("topk_method"); method && method->text == "greedy") return;
  t.copy("n_group", "experts.groups");
  t.copy("topk_group", "experts.top_groups");
}

void deepseek_family(Translation& t) {
  backbone(t, {.positions = "4096"});
  t.copy("q_lora_rank", "latent.q_rank", "1536");
  t.set("latent.kv_rank", t.need("kv_lora_rank"));
  t.copy("qk_nope_head_dim", "latent.nope_dim");
  t.copy("qk_rope_head_dim", "latent.rope_dim");
  t.copy("v_head_dim", "latent.v_dim");
  if (!t.config().find("n_shared_experts")) t.need("n_shared_experts");
  deepseek_experts(t);
}

}  // namespace streamsim
