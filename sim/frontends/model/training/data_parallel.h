#pragma once

#include "frontends/model/block_builder.h"

// What replicas do to keep their weights equal. These blocks are sized by counts of parameters.
namespace streamsim {

// On one rank, before sharding. Routed experts have fewer replicas than the other weights.
struct Parameters {
  std::int64_t dense = 0;
  std::int64_t routed = 0;

  std::int64_t total() const { return dense + routed; }
  Parameters& operator+=(const Parameters& other) { return *this = {dense + other.dense, routed + other.routed}; }
};

// Only bf16 is too coarse to accumulate in. An fp16 run scales its loss, and keeps its gradients in fp16.
DType gradient_dtype(const ModelStep& step);

// In fp32, for each parameter: Adam's two moments, and a master weight unless the weight is one already.
int optimizer_numbers(const ModelStep& step);

// On ranks that hold the embedding, a head that is tied to it adds no parameters.
Parameters parameters_of(const Graph& block, bool holds_embedding);

// Under FSDP a rank keeps only its shard between uses.
void shard_weights(Graph& block, const ParallelSpec& parallel);

// The first output of each says that it is done. These two are empty where there is no other replica.
Tensors gather_weights_block(BlockBuilder& block, const Parameters& parameters, LaunchOrder launch_order);

struct Reduction {
  bool is_async = false;      // the backward pass goes on meanwhile
  bool is_packed = false;     // copied into a bucket, and out of it
  bool across_shards = true;  // over the replicas of each shard, which is needed only once in a step
};
Tensors reduce_gradients_block(BlockBuilder& block, const Parameters& parameters, const Reduction& how);

// Sums the gradients of weights that another stage holds too.
Tensors sum_with_twin_block(BlockBuilder& block, const Parameters& parameters, const Submesh& twin);

// Also declares the gradients and the optimiser's state.
Tensors optimizer_block(BlockBuilder& block, const Parameters& parameters);

}  // namespace streamsim
