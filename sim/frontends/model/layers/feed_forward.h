#pragma once

#include "frontends/model/block_builder.h"

namespace streamsim {

TensorId dense_mlp(BlockBuilder& block, TensorId input);  // gives this rank's partial result

// Blocks, as in blocks.h.
Tensors dense_block(BlockBuilder& block);

// Where ranks keep their tokens, and sum what their shares of the experts make of them.
Tensors local_experts_block(BlockBuilder& block);

// Where tokens travel to their experts: out, back, and then into the residual stream's form.
bool dispatches_tokens(const ParallelSpec& parallel);
Tensors dispatch_block(BlockBuilder& block);
Tensors combine_block(BlockBuilder& block);
// After a plain all-to-all, and apart from it so that other work can come between.
Tensors unpermute_block(BlockBuilder& block);
Tensors latent_out_block(BlockBuilder& block);
Tensors branch_norms_block(BlockBuilder& block);
Tensors regather_block(BlockBuilder& block);

// How many of `domains` equal shares of the experts a token's choices fall in, on average.
double domains_reached(const ExpertsSpec& experts, std::int64_t domains);

}  // namespace streamsim
