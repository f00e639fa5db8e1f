#pragma once

#include <cstdint>
#include <optional>

#include "frontends/model/huggingface/translation.h"

namespace streamsim {

// Vision transformers, which differ in their MLPs and in how they lead into the language model.
enum class Tower : std::uint8_t { qwen2, qwen2_5, qwen3, siglip, gemma4, pixtral, moonvit, llama4 };

// Counts the weights of the vision tower that `config`, the outer one, describes. Biases and norms are left out.
void translate_towers(Translation& t, const Node& config, std::optional<Tower> tower);

}  // namespace streamsim
