#pragma once

// The `graph` section of a scenario, as typed values. hand_written.h builds its workload.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "graph/graph.h"
#include "graph/passes/fusion_mode.h"

namespace streamsim {

struct DataflowSpec;

struct InputSpec {
  std::string name;
  TensorType type;
  bool weight = false;
};

struct GroupSpec {
  int size = 1;
  int stride = 1;
};

struct OperatorSpec {
  std::string name;
  OpKind kind = OpKind::compute;
  std::string new_kind;
  std::vector<std::string> inputs;
  std::vector<std::string> after;
  std::string in_place;
  std::optional<Time> time;
  std::string stream;
  Ranks ranks;  // empty for all
  std::optional<GroupSpec> group;
  Attributes attributes;
  std::shared_ptr<const DataflowSpec> program;
};

// A hand-written graph, with its vars filled in and its names not yet looked up.
struct GraphSpec {
  std::vector<InputSpec> inputs;
  std::vector<OperatorSpec> ops;
  std::vector<std::string> outputs;
  Fusion fusion = Fusion::none;
  int repeats = 1;
  std::vector<std::pair<std::string, std::string>> carry;  // an input, and the output that feeds it next time
};

}  // namespace streamsim
