#pragma once

// An operator as loops and strided accesses, which is the form in which fusion compares two operators.

#include <cstdint>
#include <vector>

#include "graph/graph.h"

namespace streamsim {

// What one loop adds to an index: stride * (step mod modulus). A modulus of 0 is none.
struct Term {
  std::int64_t steps = 1;
  std::int64_t stride = 0;
  std::int64_t modulus = 0;

  bool operator==(const Term&) const = default;
};
using Terms = std::vector<Term>;  // outermost first

struct Access {
  TensorId tensor = 0;
  BufferId buffer = 0;
  bool writes = false;
  bool indexed = false;  // then it has no terms, and matches nothing
  Terms terms;           // one for each loop
};

using Permutation = std::vector<std::size_t>;  // the old place of each loop

struct LoopNest {
  Shape loops;               // outermost first; none has a single step
  std::int64_t reduced = 0;  // how many of the innermost steps fold into one result; 0 for a pointwise nest
  std::vector<Access> accesses;

  void permute(const Permutation& order);
};

// Each in its own best order. An operator that treats its inputs apart, such as rope, has a nest for each.
// Empty for one that is neither pointwise nor a reduction, or whose tensors have no shapes.
std::vector<LoopNest> loop_nests(const Operator& op, const Graph& graph);

}  // namespace streamsim
