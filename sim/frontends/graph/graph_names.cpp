#include "frontends/graph/graph_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/error.h"
#include "core/text.h"
#include "graph/dag.h"

namespace streamsim {

std::string operator_key(const BlockSpec& block, std::size_t index, std::string_view key) {
  return fmt::format("{}.ops.{}{}{}", block.key, index, key.empty() ? "" : ".", key);
}

GraphNames::GraphNames(const BlockSpec& spec) : spec_(spec) {
  for (std::size_t i = 0; i < spec.inputs.size(); ++i) referents_.emplace(spec.inputs[i].name, Referent{true, i});
  for (std::size_t i = 0; i < spec.ops.size(); ++i) {
    if (!referents_.emplace(spec.ops[i].name, Referent{false, i}).second)
      throw ScenarioError(operator_key(spec_, i, "name"),
                          fmt::format("the name '{}' is taken by an input or an earlier operator", spec.ops[i].name));
  }
}

GraphNames::Referent GraphNames::find(const std::string& name, const std::string& key) const {
  if (const auto found = referents_.find(name); found != referents_.end()) return found->second;
  if (const std::size_t dot = name.rfind('.'); dot != std::string::npos) {
    std::size_t output = 0;
    const auto [end, error] = std::from_chars(name.data() + dot + 1, name.data() + name.size(), output);
    const auto found = referents_.find(std::string_view(name).substr(0, dot));
    if (error == std::errc{} && *end == '\0' && found != referents_.end() && !found->second.is_input)
      return {false, found->second.index, output};
  }
  Words names;
  for (const InputSpec& input : spec_.inputs) names.push_back(input.name);
  for (const OperatorSpec& op : spec_.ops) names.push_back(op.name);
  throw ScenarioError(key, fmt::format("no input or operator is named '{}'{}", name, suggestion(name, names)));
}

std::vector<std::uint32_t> GraphNames::running_order() const {
  std::vector<Dag::Edge> edges;
  for (std::size_t i = 0; i < spec_.ops.size(); ++i) {
    const auto link = [&](const Words& names, std::string_view key) {
      for (const std::string& name : names)
        if (const Referent referent = find(name, operator_key(spec_, i, key)); !referent.is_input)
          edges.emplace_back(referent.index, i);
    };
    link(spec_.ops[i].inputs, "inputs");
    link(spec_.ops[i].after, "after");
  }
  std::ranges::sort(edges);
  const bool overwrites = std::ranges::any_of(spec_.ops, [](const OperatorSpec& op) { return !op.in_place.empty(); });
  for (const auto& [needed, needing] : edges)
    if (overwrites && needed > needing)
      throw ScenarioError(
          operator_key(spec_, needing),
          fmt::format(
              "write '{}' after '{}', which it needs: with in_place, the written order says who sees which value",
              spec_.ops[needing].name, spec_.ops[needed].name));
  Dag::Ordering ordering = Dag(spec_.ops.size(), edges).sort();
  if (ordering.cycle.empty()) return std::move(ordering.order);
  Words cycle;
  for (const Dag::Vertex op : ordering.cycle) cycle.push_back(fmt::format("'{}'", spec_.ops[op].name));
  cycle.push_back(cycle.front());
  throw ScenarioError(operator_key(spec_, ordering.cycle.front()),
                      "the operators form a cycle: " + join(cycle, " needs "));
}

}  // namespace streamsim
