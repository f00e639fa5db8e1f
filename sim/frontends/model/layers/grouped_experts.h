// Routed experts as a training framework runs them. A server has one fused kernel for all of this, but the backward
// pass needs what lies between the steps, so each is a kernel of its own.
#pragma once

#include "frontends/model/block_builder.h"

namespace streamsim {

// From the router's scores to each token's choices.
TensorId route_tokens(BlockBuilder& block, TensorId scores);

// `inputs` are the rank's rows, then their choices unless those came with them, and the weights with any bias.
// Returns a result for each row.
TensorId grouped_experts(BlockBuilder& block, const Tensors& inputs, const Experts& sizes);

}  // namespace streamsim
