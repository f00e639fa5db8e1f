#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "core/dtype.h"
#include "frontends/model/spec/model_step.h"

// How scenarios spell these choices, in the order of their enums.
namespace streamsim {

constexpr auto phase_names = std::to_array<std::string_view>({"prefill", "decode", "train", "serve"});
constexpr auto recompute_names = std::to_array<std::string_view>({"none", "selective", "full"});
constexpr auto pipeline_names = std::to_array<std::string_view>({"1f1b", "gpipe", "zero_bubble", "dualpipe"});
constexpr auto sharding_names = std::to_array<std::string_view>({"none", "zero1", "zero2", "fsdp"});
constexpr auto backend_names = std::to_array<std::string_view>({"nccl", "custom"});
constexpr auto scope_names = std::to_array<std::string_view>({"model", "layer"});
constexpr auto exchange_names = std::to_array<std::string_view>({"ring", "all_to_all"});
constexpr auto topology_names = std::to_array<std::string_view>({"switch", "mesh"});
constexpr auto router_names = std::to_array<std::string_view>({"least_loaded", "round_robin"});
constexpr auto estimator_names = std::to_array<std::string_view>({"calibrated", "ideal"});
constexpr auto contention_names = std::to_array<std::string_view>({"shared", "none"});
constexpr auto attention_names = std::to_array<std::string_view>({"fused", "unfused"});
constexpr auto gradient_names = std::to_array<std::string_view>({"fp32", "bf16"});
constexpr auto collective_source_names = std::to_array<std::string_view>({"recorded", "priced"});
constexpr auto format_names = std::span(dtype_names).first<dtype_names.size() - 1>();  // all but int32

template <std::size_t size>
constexpr std::string_view spelled(auto choice, const std::array<std::string_view, size>& names) {
  return names.at(static_cast<std::size_t>(choice));
}

}  // namespace streamsim
