#pragma once

#include <vector>

#include "graph/passes/kernel_bodies.h"

namespace streamsim {

// The block's operators with each kernel as one. Tensors keep their numbers. Those in `kept` are read by other blocks.
// It moves the operators out of `graph`.
std::vector<Operator> fused_operators(Graph& graph, const KernelOrder& order, const KernelBodies& bodies,
                                      const std::vector<bool>& transparent, const std::vector<TensorId>& kept);

}  // namespace streamsim
