#pragma once

#include "frontends/model/block_builder.h"

// Each mixer takes the normed rows of a tensor-parallel group, and returns this rank's partial result.
namespace streamsim {

TensorId grouped_query_mixer(BlockBuilder& block, TensorId input);
TensorId latent_mixer(BlockBuilder& block, TensorId input);
TensorId compressed_mixer(BlockBuilder& block, TensorId input);
TensorId linear_mixer(BlockBuilder& block, TensorId input);
TensorId mamba_mixer(BlockBuilder& block, TensorId input);

// What the attention mixers share.

Group context_group(const BlockBuilder& block);

// Writes the rows into a cache that keeps at most `reach` tokens of each sequence, or all if that is 0.
TensorId write_cache(BlockBuilder& block, const std::string& name, Tensors rows, std::int64_t reach, DType dtype);

// In decode, a context-parallel rank attends to its share of the cache, and the ranks merge their results.
Sequences with_own_share_of_cache(const BlockBuilder& block, Sequences sequences);
TensorId merge_shares(BlockBuilder& block, TensorId attended);
// The indexer of sparse attention: its cache's format, and the kernel that scores `pairs` of a query and one of each
// sequence's `cached` keys, and keeps the best `top_k`. Its inputs are the queries, their heads' weights and the cache.
DType index_format(const BlockBuilder& block);
struct IndexSizes {
  double pairs;
  std::int64_t cached;
  std::int64_t top_k;
};
TensorId score_keys(BlockBuilder& block, Tensors inputs, const IndexSizes& sizes);
DType latent_arithmetic(const BlockBuilder& block);  // an fp8 cache lets the kernel multiply in fp8

}  // namespace streamsim
