#pragma once

#include <fmt/format.h>

#include "laws/draw.h"

namespace streamsim::testing::laws {

// The keys of a map that have a bearing. The others are left to their defaults.
struct Written {
  std::vector<std::string> entries;
  std::set<std::string> choices;

  void key(const std::string& name, const auto& value, bool bears = true) {
    if (!bears) return;
    entries.push_back(fmt::format("{}: {}", name, value));
    choices.insert(name);
  }
  void flag(const std::string& name, bool is_set) { key(name, true, is_set); }
  void list(const std::string& name, const auto& items) {
    key(name, fmt::format("[{}]", fmt::join(items, ", ")), !items.empty());
  }
  void word(const std::string& name, const std::string& value, bool bears) {
    if (bears) choices.insert(entries.emplace_back(name + ": " + value));
  }
  std::string text() const { return fmt::format("{{{}}}", fmt::join(entries, ", ")); }
};

Written model_keys(const Model& model);

}  // namespace streamsim::testing::laws
