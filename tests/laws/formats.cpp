// Which format a linear layer has, and what a format's numbers take.
#include <algorithm>
#include <map>

#include "laws/closed_form.h"

namespace streamsim::testing::laws {

Format Formats::of(const std::string& module, int layer) const {
  static const std::map<std::string, std::set<std::string>> groups{
      {"attention", {"q", "k", "v", "o", "q_down", "kv_down", "kv_up", "o_down", "indexer"}},
      {"mlp", {"gate", "up", "down"}},
      {"shared_experts", {"shared_gate", "shared_up", "shared_down"}}};
  const auto names_it = [&](const std::string& word) {
    return word == module || (groups.contains(word) && groups.at(word).contains(module));
  };
  Format format = module == "head" ? wide() : module == "experts" ? experts : linear;
  for (const auto& rule : except) {
    const bool is_named = rule.modules.empty() ? module != "head" : std::ranges::any_of(rule.modules, names_it);
    if (is_named && rule.layer.value_or(layer) == layer) format = rule.format;
  }
  return format;
}

std::string Formats::of_the_index() const {
  return experts.activations == base ? cache : experts.activations == "fp4" ? "fp8" : experts.activations;
}

double size_of(const std::string& format) {
  return format == "fp32" ? 4 : format.ends_with("4") ? 0.5 : format.ends_with("8") ? 1 : 2;
}

double size_with_scales(const std::string& format) {
  const double blockwise = size_of(format) == 1 ? 4.0 / (128 * 128) : 0;
  return size_of(format) + (format == "fp4" ? 1.0 / 16 : format == "int4" ? 2.5 / 128 : blockwise);
}

double peak_of(const std::string& format) {
  static const std::map<std::string, double> peaks{{"fp32", 5e13}, {"bf16", 1e14}, {"fp16", 1e14},
                                                   {"fp8", 2e14},  {"int8", 2e14}, {"fp4", 4e14}};
  return peaks.at(format);
}

}  // namespace streamsim::testing::laws
