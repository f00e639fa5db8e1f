#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace streamsim {

constexpr std::string_view software_folder = "devices/software";

// A YAML file that is compiled in.
struct Preset {
  std::string_view folder;  // "devices", "models" or software_folder
  std::string_view name;
  std::string_view text;
};

std::span<const Preset> presets();
std::string_view pooled_stacks_text();  // devices/stacks/pooled.yaml, which no scenario names

// Ignores letter case and takes '-' for '_'. A model is also found by its hub id.
std::optional<Preset> find_preset(std::string_view folder, std::string_view name);

}  // namespace streamsim
