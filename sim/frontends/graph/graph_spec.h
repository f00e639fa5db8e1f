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
  double passes = 1;
  Attributes attributes;
  std::shared_ptr<const DataflowSpec> program;
};

using Feeds = std::vector<std::pair<std::string, std::string>>;  // an input, and the tensor that feeds it

struct BlockSpec {
  std::string key = "graph";  // where it is written
  std::vector<InputSpec> inputs;
  std::vector<OperatorSpec> ops;
  std::vector<std::string> outputs;
};

struct CallSpec {
  std::string name;
  std::size_t block = 0;
  std::optional<int> layer;
  bool backward = false;
  Feeds feed;
};

// A hand-written graph, with its vars filled in and its names not yet looked up. It has operators of its own, or else
// blocks and their calls.
struct GraphSpec : BlockSpec {
  Fusion fusion = Fusion::none;
  bool every_kernel = false;
  int repeats = 1;
  Feeds carry;  // from one repeat to the next
  std::vector<BlockSpec> blocks;
  std::vector<CallSpec> calls;
};

}  // namespace streamsim
