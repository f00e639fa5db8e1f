#pragma once

// Automatic differentiation of a block, so that no layer needs a backward pass written for it.

#include <utility>
#include <vector>

#include "graph/graph.h"

namespace streamsim {

// Where a block's weight gradients go: beside the collective that follows each input gradient, after all of the
// block's input gradients, or in a block of their own.
enum class WeightGradients : std::uint8_t { beside, last, apart };

struct Backward {
  using Links = std::vector<std::pair<TensorId, TensorId>>;  // an input of this graph, and the other's tensor for it

  // Its first tensors are the gradients of the forward block's outputs, and its outputs those of the carried inputs.
  Graph graph;
  Links saved;  // from the forward block, which must keep them
  Graph weights;
  Links handed;  // to `weights`, from `graph`
};

// The backward pass of any block, by a rule for each family of operators. `carried` counts its first tensors.
// The weights' gradients accumulate in the format `gradients`.
Backward differentiate(const Graph& forward, std::size_t carried, WeightGradients placing, DType gradients);

}  // namespace streamsim
