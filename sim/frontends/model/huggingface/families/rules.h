// The families of Hugging Face models, and the rules that several of them share. Each family is a function that turns
// its config into our model keys, and a row in the table at the end of its file.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "frontends/model/huggingface/vision.h"

namespace streamsim {

struct ModelFamily {
  std::string_view model_types;
  void (*translate)(Translation&);
  std::optional<Tower> tower;
};

std::span<const ModelFamily> dense_families();
std::span<const ModelFamily> qwen_families();
std::span<const ModelFamily> gemma_families();
std::span<const ModelFamily> deepseek_families();
std::span<const ModelFamily> expert_families();

// What a family's config class assumes. A width without one is needed: a config that lacks it is likely cut short.
struct ConfigDefaults {
  std::string positions;
  std::string kv_heads;
  std::string head_dim;
  std::string heads;
  std::string vocab;
  std::string tied;
};

void backbone(Translation& t, const ConfigDefaults& defaults);
void decoder(Translation& t, const ConfigDefaults& defaults);  // with grouped-query attention
void attention_bias(Translation& t, const std::string& fallback = "");
void full_every(Translation& t, const Node& period, Mixer others);  // the last layer of each period has full attention
void routed_experts(Translation& t, std::string_view count, std::string_view ffn);
FeedForward experts_if(bool sparse);

void mistral_family(Translation& t);
void deepseek_family(Translation& t);
void deepseek_experts(Translation& t);

}  // namespace streamsim
