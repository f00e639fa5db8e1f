#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace streamsim {

enum class Fusion : std::uint8_t { none, basic, reorder };
constexpr std::array<std::string_view, 3> fusion_names{"none", "basic", "reorder"};
constexpr std::string_view name_of(Fusion fusion) { return fusion_names.at(static_cast<std::size_t>(fusion)); }

}  // namespace streamsim
