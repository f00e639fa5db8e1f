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

void gemma1(Translation& t) {
  decoder(t, {.positions = "8192", .kv_heads = "16", .head_dim = "256", .vocab = "256000", .tied = "true"});
  attention_bias(t);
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

// As transformers 5 saves them, by the layer's index.
void widths_by_layer(Translation& t, const Node& by_layer) {
  for (const Node& own : as_map(by_layer)) {
    Translation::Changes changes;
    for (const Node& value : as_map(own)) {
      if (!has_word("head_dim num_key_value_heads", value.key)) t.lack(value, quote(value.key) + " by layer");
      changes.emplace_back(value.key == "head_dim" ? "head_dim" : "kv_heads", value);
    }
    const std::optional<double> index = parse_number(own.key);
    if (!index) refuse(own, "the keys of 'per_layer_config' must be the indexes of layers");
    t.change([&](std::int64_t layer) { return static_cast<double>(layer) == *index; }, changes);
  }
}

void gemma4_attention(Translation& t) {
  t.turn_on("qk_norm");
  t.copy("sliding_window", "window", "512");
  t.set_mixers([&](std::int64_t layer) {
    return (layer + 1) % 6 == 0 || layer + 1 == t.layers() ? Mixer::full : Mixer::sliding;
  });
  if (const auto both_ways = t.get("use_bidirectional_attention"); both_ways && both_ways->text == "all")
    t.lack(*both_ways, "bidirectional attention over text");
  const bool keys_as_values = t.flag("attention_k_eq_v");
  if (keys_as_values) t.change(Mixer::full, {{"keys_as_values", t.scalar("true")}});
  if (const std::optional<Node> by_layer = t.get("per_layer_config")) return widths_by_layer(t, *by_layer);
  t.change(Mixer::full, {{"head_dim", t.get("global_head_dim", "512")},
                         {"kv_heads", keys_as_values ? t.get("num_global_key_value_heads") : std::nullopt}});
}

void gemma4(Translation& t) {
  decoder(t, {.positions = "131072", .kv_heads = "4", .head_dim = "256", .vocab = "262144", .tied = "true"});
  attention_bias(t);
  t.turn_on("post_norms");
  gemma4_attention(t);
  const std::int64_t first_sharing = t.layers() - t.number("num_kv_shared_layers");
  const std::int64_t ffn = t.number("intermediate_size") * (t.flag("use_double_wide_mlp") ? 2 : 1);
  const bool has_experts = t.flag("enable_moe_block");
  t.change([&](std::int64_t layer) { return layer >= first_sharing; },
           {{"shares_cache", t.scalar("true")},
            {has_experts ? "experts.shared_ffn" : "ffn", t.scalar(std::to_string(ffn))}});
  if (t.number("hidden_size_per_layer_input", "256") > 0) {
    t.copy("hidden_size_per_layer_input", "layer_embedding.width", "256");
    t.copy("vocab_size_per_layer_input", "layer_embedding.vocab", "262144");
  }
  t.get("num_experts");
  if (!has_experts) return;
  // The MLP of every layer stays, beside the experts.
  t.names = {.experts = "experts", .shared = "mlp"};
  t.set("experts.count", t.need("num_experts"));
  t.set("experts.top_k", t.need("top_k_experts"));
  t.set("experts.ffn",
        t.need(t.get("expert_intermediate_size") ? "expert_intermediate_size" : "moe_intermediate_size"));
  t.set("experts.shared_ffn", t.need("intermediate_size"));
  t.turn_on("experts.own_norms");
}

}  // namespace

std::span<const ModelFamily> gemma_families() {
  static constexpr auto families = std::to_array<ModelFamily>({{"gemma", gemma1},
                                                               {"gemma2", gemma2},
                                                               {"gemma3 gemma3_text", gemma3, Tower::siglip},
                                                               {"gemma4 gemma4_text", gemma4, Tower::gemma4}});
  return families;
}

}  // namespace streamsim
