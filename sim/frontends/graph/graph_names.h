#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontends/graph/graph_spec.h"

namespace streamsim {

std::string operator_key(const BlockSpec& block, std::size_t index, std::string_view key = "");  // "graph.ops.3.inputs"

// The names of a hand-written graph.
class GraphNames {
 public:
  struct Referent {
    bool is_input;
    std::size_t index;                  // in BlockSpec::inputs or BlockSpec::ops
    std::optional<std::size_t> output;  // for NAME.0
  };

  explicit GraphNames(const BlockSpec& spec);

  // Throws a ScenarioError at `key` for an unknown name.
  Referent find(const std::string& name, const std::string& key) const;

  // The written order, except that an operator is moved up before the first that names it. Throws on a cycle.
  std::vector<std::uint32_t> running_order() const;

 private:
  const BlockSpec& spec_;
  std::unordered_map<std::string_view, Referent> referents_;
};

}  // namespace streamsim
