#include "frontends/model/huggingface/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "config/fields.h"
#include "config/values.h"
#include "frontends/model/huggingface/families/rules.h"
#include "frontends/model/huggingface/vision.h"

namespace streamsim {
namespace {

// The language model of a multimodal config, with the outer keys that apply to it too.
Node text_model(const Node& config) {
  const Node* nested = config.find("text_config");
  if (!nested || !nested->is_map()) return config;
  Node text = *nested;
  if (const Node* type = nested->find("model_type")) text.put("text_model_type", *type);
  for (const Node& outer : config.children) {
    const Node* inner = text.find(outer.key);
    const bool fills_in =
        (!inner || inner->is_null()) &&
        has_word("torch_dtype dtype quantization_config quantization compression_config architectures", outer.key);
    if (fills_in || (has_word("model_type tie_word_embeddings", outer.key) && !outer.is_null()))
      text.put(outer.key, outer);
  }
  return text;
}

std::vector<ModelFamily> all_families() {
  std::vector<ModelFamily> all;
  for (const auto some : {dense_families(), qwen_families(), gemma_families(), deepseek_families(), expert_families()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

Words known_types() {
  Words known;
  for (const ModelFamily& family : all_families())
    std::ranges::copy(split(family.model_types, ' '), std::back_inserter(known));
  std::erase_if(known, [](const std::string& type) { return type.ends_with("_text"); });
  std::ranges::sort(known);
  return known;
}

// By the class that it names, else by the keys that set families apart, else by how its name starts.
std::string nearest_type(const Node& config) {
  const Words known = known_types();
  const Node* inner = config.find("text_model_type");
  const Node* classes = config.find("architectures");
  for (const std::string& type : known) {
    if (inner != nullptr && (inner->text == type || inner->text == type + "_text")) return type;
    std::string squeezed = type;
    std::erase(squeezed, '_');
    if (classes != nullptr && !classes->children.empty() &&
        canonical(classes->children[0].text) == squeezed + "forcausallm")
      return type;
  }
  constexpr auto telling =
      std::to_array<std::pair<std::string_view, const char*>>({{"hc_mult", "deepseek_v4"},
                                                               {"index_topk", "deepseek_v32"},
                                                               {"kv_lora_rank", "deepseek_v3"},
                                                               {"mamba_num_heads", "nemotron_h"},
                                                               {"mamba_n_heads", "granitemoehybrid"},
                                                               {"n_routed_experts", "glm4_moe"}});
  for (const auto& [key, type] : telling)
    if (config.find(key)) return type;
  if (config.find("linear_num_key_heads")) return config.find("num_experts") ? "qwen3_next" : "qwen3_5";
  if (config.find("num_experts") || config.find("num_local_experts"))
    return config.find("moe_intermediate_size") ? "qwen3_moe" : "mixtral";
  const std::string name = canonical(config.find("model_type")->text);
  for (const auto& [start, type] : {std::pair{"qwen", "qwen3"},
                                    {"gemma", "gemma4"},
                                    {"olmo", "olmo3"},
                                    {"cohere", "cohere2"},
                                    {"glm", "glm4"},
                                    {"phi", "phi3"},
                                    {"mistral", "mistral"}})
    if (name.starts_with(start)) return type;
  return "llama";
}

ModelFamily family_of(Translation& t, bool is_chosen) {
  const Node type = t.need("model_type");
  for (const ModelFamily& family : all_families())
    if (has_word(family.model_types, canonical(as_text(type)))) return family;
  if (is_chosen) refuse(type, fmt::format("'read_as' names no known family{}", suggestion(type.text, known_types())));
  refuse(type,
         fmt::format("model_type {0} is not known to this version. The nearest family is '{1}': if its layers are "
                     "the same, write model: {{extends: CONFIG, read_as: {1}}}. Or describe the model inline, as "
                     "in model: {{layers: 32, hidden: 4096, heads: 32, kv_heads: 8, ffn: 14336, vocab: 128256}}",
                     quote(type.text), nearest_type(t.config())));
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
      "multi_query sparse_attention_config mlp_layer_types indexer_types hc_mult compress_ratios per_layer_config "
      "hidden_size_per_layer_input layers_block_type hybrid_layer_pattern linear_attn_config linear_num_key_heads "
      "moe_num_experts enable_moe_block mamba_n_heads mamba_num_heads shared_intermediate_size";
  for (const Node& value : t.config().children)
    if (has_word(structural, value.key) && !is_off(value) && !t.has_read(value.key)) t.lack(value, quote(value.key));
}

}  // namespace

Node from_hugging_face(Node config) {
  const auto is_telling = [](const Node& child) { return has_word("model_type architectures hidden_size", child.key); };
  if (std::ranges::none_of(config.children, is_telling)) return config;
  Node text = text_model(config);
  const Node* read_as = config.find("read_as");
  if (read_as) text.put("model_type", *read_as);

  Translation t(text);
  const ModelFamily family = family_of(t, read_as != nullptr);
  family.translate(t);
  if (!t.has_read("layer_types") && text.find("layer_types"))
    t.set_mixers([&](std::int64_t) { return t.model().find("latent") ? Mixer::latent : Mixer::full; });
  refuse_unread_structure(t);
  translate_towers(t, config, family.tower);
  translate_precision(t);
  if (read_as)
    t.add_caveat(
        fmt::format("The config is read as {}, so any layer that the family lacks is left out; hold the count of "
                    "parameters against the model card.",
                    canonical(read_as->text)));
  return t.model();
}

}  // namespace streamsim
