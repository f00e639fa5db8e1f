#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "spec/model_step.h"

// How scenarios spell these choices, in the order of their enums.
namespace streamsim {

constexpr auto phase_names = std::to_array<std::string_view>({"prefill", "decode", "train", "serve"});
constexpr auto recompute_names = std::to_array<std::string_view>({"none", "selective", "full"});
constexpr auto pipeline_names = std::to_array<std::string_view>({"1f1b", "gpipe", "zero_bubble", "dualpipe"});
constexpr auto sharding_names = std::to_array<std::string_view>({"none", "zero1", "zero2", "fsdp"});
constexpr auto backend_names = std::to_array<std::string_view>({"nccl", "custom"});

template <std::size_t size>
constexpr std::string_view spelled(auto choice, const std::array<std::string_view, size>& names) {
  return names.at(static_cast<std::size_t>(choice));
}

}  // namespace streamsim
