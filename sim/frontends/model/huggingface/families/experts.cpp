// The other families with experts, some of which have Mamba layers too.
#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "config/fields.h"
#include "config/values.h"
#include "frontends/model/huggingface/families/rules.h"

namespace streamsim {
namespace {

// Its norms on q and k have no weights, and are left out.
void llama4(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "8", .head_dim = "128"});
  attention_bias(t);
  t.get("use_qk_norm");
  t.names = {.mlp = "feed_forward", .experts = "feed_forward.experts", .shared = "feed_forward.shared_expert"};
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

void mixtral(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "8"});
  t.copy("sliding_window", "window");
  t.names.experts = "block_sparse_moe.experts";
  t.names.name_mlp("w1", "w3", "w2");
  routed_experts(t, "num_local_experts", "intermediate_size");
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

void norms_across_heads(Translation& t) {
  t.turn_on("qk_norm");
  t.set("qk_norm_kind", "across_heads");
}

void olmoe(Translation& t) {
  decoder(t, {.positions = "4096"});
  attention_bias(t);
  norms_across_heads(t);
  routed_experts(t, "num_experts", "intermediate_size");
}

void minimax_m2(Translation& t) {
  decoder(t, {.positions = "196608", .kv_heads = "8", .head_dim = "128"});
  if (t.flag("use_qk_norm", "true")) norms_across_heads(t);
  if (const auto kinds = t.get("attn_type_list"); kinds && std::ranges::count(kinds->children, "0", &Node::text) > 0)
    t.lack(*kinds, "lightning attention");
  t.names.experts = "block_sparse_moe.experts";
  t.names.name_mlp("w1", "w3", "w2");
  routed_experts(t, "num_local_experts", "intermediate_size");
}

void mimo_v2(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "4", .head_dim = "192"});
  t.copy("v_head_dim", "v_head_dim", "128");
  t.copy("attention_bias", "qkv_bias");
  t.copy("add_full_attention_sink_bias", "attention_sinks");
  t.copy("sliding_window", "window", "128");
  t.get("attention_chunk_size");  // which repeats the window
  const std::optional<Node> pattern = t.by_layer("hybrid_layer_pattern");
  t.set_mixers([&](std::int64_t layer) {
    const bool slides = pattern ? Count{0, 1}(pattern->children[layer]) == 1 : layer > 0 && (layer + 1) % 6 != 0;
    return slides ? Mixer::sliding : Mixer::full;
  });
  const std::string twice = std::to_string(2 * t.number("num_key_value_heads", "4"));
  t.change(Mixer::sliding, {{"heads", t.get("swa_num_attention_heads")},
                            {"kv_heads", t.get("swa_num_key_value_heads", twice)},
                            {"head_dim", t.get("swa_head_dim")},
                            {"v_head_dim", t.get("swa_v_head_dim")},
                            {"attention_sinks", t.get("add_swa_attention_sink_bias", "true")}});
  deepseek_experts(t);
}

void granite_moe(Translation& t) {
  decoder(t, {.positions = "2048"});
  attention_bias(t);
  t.names = {.scan = "mamba", .mlp = "shared_mlp", .experts = "block_sparse_moe.experts", .shared = "shared_mlp"};
  t.names.name_mlp("input_linear", "input_linear", "output_linear");
  if (t.number("num_local_experts") > 0) routed_experts(t, "num_local_experts", "intermediate_size");
}

void granite_hybrid(Translation& t) {
  granite_moe(t);
  t.set(t.model().find("experts") ? "experts.shared_ffn" : "ffn", t.need("shared_intermediate_size"));
  t.set("mamba.heads", t.need("mamba_n_heads"));
  t.set("mamba.head_dim", t.need("mamba_d_head"));
  t.set("mamba.state", t.need("mamba_d_state"));
  t.copy("mamba_n_groups", "mamba.groups");
  t.copy("mamba_d_conv", "mamba.conv");
  t.copy("mamba_conv_bias", "mamba.conv_bias");
  t.set_mixers([](std::int64_t) { return Mixer::mamba; });
}

// A letter for each layer, from the pattern of the first configs or the list that transformers 5 saves.
std::string nemotron_letters(Translation& t) {
  const std::optional<Node> types = t.get(t.get("layer_types") ? "layer_types" : "layers_block_type");
  t.get("hybrid_override_pattern");
  if (!types) {
    const Node letters = t.need("hybrid_override_pattern");
    if (as_text(letters).find_first_not_of("M*-E") != std::string::npos)
      t.lack(letters, "layers other than M, *, - and E");
    if (t.get("num_hidden_layers") && t.number("num_hidden_layers") != std::ssize(letters.text))
      refuse_value(letters, "one letter for each layer");
    return letters.text;
  }
  std::string letters;
  for (const Node& type : as_list(*types)) {
    if (has_word("linear_attention mamba", as_text(type)))
      letters += 'M';
    else if (has_word("full_attention attention", type.text))
      letters += '*';
    else if (has_word("mlp moe", type.text))
      letters += type.text == "mlp" ? '-' : 'E';
    else
      t.lack(type, "layers of type " + quote(type.text));
  }
  return letters;
}

void nemotron_h(Translation& t) {
  const std::string letters = nemotron_letters(t);
  t.set("layers", std::to_string(letters.size()));
  decoder(t, {.positions = "4096", .kv_heads = "8", .head_dim = "128"});
  if (!t.get("head_dim")) t.copy("attention_head_dim", "head_dim");
  attention_bias(t);
  t.copy("mlp_bias", "mlp_bias");
  t.set("gated_mlp", "false");
  t.names = {"mixer", "mixer", "mixer", "mixer.experts", "mixer.shared_experts"};
  t.set("mamba.heads", t.need("mamba_num_heads"));
  t.set("mamba.head_dim", t.need("mamba_head_dim"));
  t.set("mamba.state", t.need("ssm_state_size"));
  t.set("mamba.groups", t.need(t.get("mamba_n_groups") ? "mamba_n_groups" : "n_groups"));
  t.copy("conv_kernel", "mamba.conv");
  t.copy("use_conv_bias", "mamba.conv_bias");
  t.set_mixers([&](std::int64_t layer) {
    if (letters[layer] == 'M') return Mixer::mamba;
    return letters[layer] == '*' ? Mixer::full : Mixer::none;
  });
  t.set_feed_forwards([&](std::int64_t layer) {
    if (letters[layer] == 'E') return FeedForward::experts;
    return letters[layer] == '-' ? FeedForward::dense : FeedForward::none;
  });
  // A config has the keys of experts, with their defaults, even where no layer does.
  for (const char* key : {"n_routed_experts", "n_shared_experts", "moe_latent_size"}) t.get(key);
  if (letters.find('E') == std::string::npos) return;
  routed_experts(t, "n_routed_experts", "moe_intermediate_size");
  t.set("experts.shared_ffn", t.need("moe_shared_expert_intermediate_size"));
  t.copy("moe_latent_size", "experts.latent");
  t.copy("n_group", "experts.groups");
  t.copy("topk_group", "experts.top_groups");
}

}  // namespace

std::span<const ModelFamily> expert_families() {
  static constexpr auto families = std::to_array<ModelFamily>({{"gpt_oss", gpt_oss},
                                                               {"granitemoe", granite_moe},
                                                               {"granitemoehybrid", granite_hybrid},
                                                               {"llama4 llama4_text", llama4, Tower::llama4},
                                                               {"mimo_v2_flash", mimo_v2},
                                                               {"minimax_m2", minimax_m2},
                                                               {"mixtral", mixtral},
                                                               {"nemotron_h", nemotron_h},
                                                               {"olmoe", olmoe}});
  return families;
}

}  // namespace streamsim
