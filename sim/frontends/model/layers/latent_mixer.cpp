#include <algorithm>

#include "cost/work.h"
#include "frontends/model/layers/mixers.h"

namespace streamsim {
namespace {

using WeightKind = BlockBuilder::WeightKind;

// In prefill, each rank of cp needs what the others have cached.
TensorId whole_history(BlockBuilder& block, const std::string& name, TensorId cache) {
  const Sequences& sequences = block.batch().sequences;
  return block.decodes() ? cache
                         : block.collective(name, OpKind::all_gather, cache, context_group(block),
                                            checked_product(sequences.count, sequences.kv_len));
}

// Scores every cached key for each query, and keeps the best. Every rank of a tensor-parallel group does all of it.
TensorId pick_keys(BlockBuilder& block, TensorId input, TensorId query_latent) {
  const LatentSpec& latent = block.model().latent;
  const DType dtype = is_narrow(block.step().precision.activations) ? block.step().precision.activations
                                                                    : block.step().precision.kv_cache;
  const TensorId queries = block.linear("index_q", query_latent, checked_product(latent.index_heads, latent.index_dim));
  const TensorId projected = block.linear("index_k", input, latent.index_dim);
  const TensorId keys = block.apply("index_k_norm", OpKind::layer_norm,
                                    {projected, block.weight("index_k_norm", {latent.index_dim}),
                                     block.weight("index_k_norm_bias", {latent.index_dim})});
  const TensorId head_weights = block.linear("index_weights", input, latent.index_heads, false, WeightKind::base);
  const TensorId cache = whole_history(block, "index_gather", write_cache(block, "index_cache", {keys}, 0, dtype));

  const Sequences& sequences = block.batch().sequences;
  const double pairs = static_cast<double>(sequences.count) * attended_pairs(sequences, true, 0) / block.parallel().cp;
  const Bytes scores = Bytes{4}.scaled(pairs);
  const TensorType picked =
      TensorType::dense({block.rows(input), std::min(latent.index_top_k, sequences.kv_len)}, DType::int32);
  const std::int64_t cached = ceil_div(sequences.kv_len, block.decodes() ? block.parallel().cp : 1);
  Work work{.read = block.type(queries).bytes() +
                    bytes_of(checked_product(sequences.count, cached, latent.index_dim), dtype) + scores,
            .write = scores + picked.bytes()};
  work.mma_ops[block.device().multiplies(dtype) ? dtype : widened(dtype)] =
      2 * pairs * static_cast<double>(latent.index_heads * latent.index_dim);
  work.vector_ops[DType::fp32] = 2 * pairs * static_cast<double>(latent.index_heads);
  return block
      .add({.name = "indexer",
            .kind = OpKind::indexer,
            .inputs = {queries, head_weights, cache},
            .tags = Tag::attention},
           {.sizes = work, .outputs = {picked}})
      .front();
}

LatentAttention local_sizes(const BlockBuilder& block) {
  const LatentSpec& latent = block.model().latent;
  const Precision& precision = block.step().precision;
  Sequences sequences = with_own_share_of_cache(block, block.batch().sequences);
  const int cp = block.parallel().cp;
  const bool is_sparse = latent.index_heads > 0 && block.batch().sequences.kv_len > latent.index_top_k;
  // In prefill a rank has 1/cp of the queries. Their causal pairs cost what 1/cp of the heads would.
  if (is_sparse && !block.decodes()) sequences.q_len = ceil_div(sequences.q_len, cp);
  return {.sequences = {sequences},
          .heads = ceil_div(block.model().heads / block.parallel().tp, is_sparse || block.decodes() ? 1 : cp),
          .dtype =
              precision.kv_cache == DType::fp8 && block.device().multiplies(DType::fp8) ? DType::fp8 : precision.base(),
          .kv_dtype = precision.kv_cache,
          .kv_rank = latent.kv_rank,
          .nope_dim = latent.nope_dim,
          .rope_dim = latent.rope_dim,
          .v_dim = latent.v_dim,
          .top_k = is_sparse ? ceil_div(latent.index_top_k, block.decodes() ? cp : 1) : 0,
          .absorbed = is_sparse || block.decodes()};
}

}  // namespace

TensorId latent_mixer(BlockBuilder& block, TensorId input) {
  const LatentSpec& latent = block.model().latent;
  const std::int64_t heads = block.model().heads / block.parallel().tp;
  const std::int64_t rows = block.rows(input);
  const auto for_each_head = [&](std::int64_t width) { return checked_product(heads, width); };

  const Tensors down =
      block.split("latent_split", block.linear("latent_down", input, latent.kv_rank + latent.rope_dim + latent.q_rank),
                  latent.q_rank > 0 ? Shape{latent.kv_rank, latent.rope_dim, latent.q_rank}
                                    : Shape{latent.kv_rank, latent.rope_dim});
  const TensorId query_latent = latent.q_rank > 0 ? block.norm("q_norm", down[2], latent.q_rank) : input;
  const Tensors query =
      block.split("q_split", block.linear("q_up", query_latent, for_each_head(latent.nope_dim + latent.rope_dim)),
                  {for_each_head(latent.nope_dim), for_each_head(latent.rope_dim)});
  const TensorId compressed = block.norm("kv_norm", down[0], latent.kv_rank);
  const Tensors rotated = block.add({.name = "rope", .kind = OpKind::rope, .inputs = {query[1], down[1]}});
  Tensors inputs{query[0], rotated[0],
                 write_cache(block, "cache", {compressed, rotated[1]}, 0, block.step().precision.kv_cache)};
  if (latent.index_heads > 0)
    inputs.push_back(block.tagged(Tag::indexer, [&] { return pick_keys(block, input, query_latent); }));

  const LatentAttention sizes = local_sizes(block);
  const std::int64_t history = checked_product(block.batch().sequences.count, block.batch().sequences.kv_len);
  inputs[2] = whole_history(block, "latent_gather", inputs[2]);
  const TensorId kv_up =
      block.weight("kv_up", {latent.kv_rank, for_each_head(latent.nope_dim + latent.v_dim)}, WeightKind::linear);
  const bool recomputes = block.step().workload.recompute == Recompute::selective;
  // Where the heads that stand for a rank's queries were rounded up, it does only its share of their work.
  const double passes =
      sizes.absorbed ? 1 : static_cast<double>(heads) / static_cast<double>(sizes.heads * block.parallel().cp);
  const auto attend = [&](std::int64_t width) {
    return block
        .add({.name = "attention",
              .kind = OpKind::mla_attention,
              .inputs = inputs,
              .passes = passes,
              .tags = Tag::attention,
              .recomputed = recomputes},
             {.sizes = sizes, .outputs = {block.activation(rows, for_each_head(width))}})
        .front();
  };
  if (sizes.absorbed) {
    inputs[0] = block.multiply("q_absorb", {query[0], kv_up}, heads, latent.kv_rank, WeightKind::linear);
    const TensorId attended = merge_shares(block, attend(latent.kv_rank));
    return block.linear("attn_out", block.multiply("v_up", {attended, kv_up}, heads, latent.v_dim, WeightKind::linear),
                        block.model().hidden);
  }
  const TensorId latents = block.view("latents", inputs[2], history, latent.kv_rank);
  inputs.push_back(
      block.multiply("kv_up", {latents, kv_up}, 1, for_each_head(latent.nope_dim + latent.v_dim), WeightKind::linear));
  block.last_operator().recomputed = recomputes;
  return block.linear("attn_out", attend(latent.v_dim), block.model().hidden);
}

}  // namespace streamsim
