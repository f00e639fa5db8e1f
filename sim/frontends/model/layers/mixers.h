#pragma once

#include "frontends/model/block_builder.h"

// Each mixer takes the normed rows of a tensor-parallel group, and returns this rank's partial result.
namespace streamsim {

TensorId grouped_query_mixer(BlockBuilder& block, TensorId input, Mixer mixer);
TensorId latent_mixer(BlockBuilder& block, TensorId input);
TensorId linear_mixer(BlockBuilder& block, TensorId input);
TensorId mamba_mixer(BlockBuilder& block, TensorId input);

// What the attention mixers share.

Group context_group(const BlockBuilder& block);

// Writes the rows into a cache that keeps at most `reach` tokens of each sequence, or all if that is 0.
TensorId write_cache(BlockBuilder& block, const std::string& name, Tensors rows, std::int64_t reach, DType dtype);

// In decode, a context-parallel rank attends to its share of the cache, and the ranks merge their results.
Sequences with_own_share_of_cache(const BlockBuilder& block, Sequences sequences);
TensorId merge_shares(BlockBuilder& block, TensorId attended);

}  // namespace streamsim
