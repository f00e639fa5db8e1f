#pragma once

// The blocks that a model is made of. A block is a part of a layer that ends on a collective, such as attention or an
// MLP, so that another micro-batch can compute beside that collective.

#include <vector>

#include "frontends/model/block_builder.h"

namespace streamsim {

// Writes a block from the tensors that it is handed, and returns those that it hands on.
using BuildBlock = Tensors (*)(BlockBuilder& block);

// The blocks of one layer, in order.
std::vector<BuildBlock> blocks_of(const Layer& layer, const ModelStep& step);

// Among those, the first of its MLP or its experts and the one after their last. An MLP beside attention shares its
// block.
std::pair<std::size_t, std::size_t> feed_forward_blocks(const Layer& layer, const ModelStep& step);

Tensors embedding_block(BlockBuilder& block);
Tensors head_block(BlockBuilder& block);
Tensors loss_block(BlockBuilder& block);  // the head on every token, and the loss

// Joins the last hidden state with the embedding of the token just chosen, as multi-token prediction does.
Tensors draft_entry_block(BlockBuilder& block);

}  // namespace streamsim
