#include <algorithm>

#include "cost/work.h"
#include "frontends/model/layers/mixers.h"

namespace streamsim {
namespace {

// In prefill, each rank of cp needs what the others have cached.
TensorId whole_history(BlockBuilder& block, const std::string& name, TensorId cache) {
  const Sequences& sequences = block.batch().sequences;
  return block.decodes() ? cache
                         : block.collective(name, OpKind::all_gather, cache, context_group(block),
                                            checked_product(sequences.count, sequences.kv_len));
}

// Scores every cached key for each query, and keeps the best. Every rank of a tensor-parallel group does all of it.
TensorId pick_keys(BlockBuilder& block, TensorId input, TensorId query_latent) {
  const LatentSpec& latent = block.layer().latent;
  const Format format = block.format(Module::indexer);
  const TensorId queries =
      block.linear("index_q", query_latent, checked_product(latent.index_heads, latent.index_dim), format);
  const TensorId projected = block.linear("index_k", input, latent.index_dim, format);
  const TensorId keys = block.apply("index_k_norm", OpKind::layer_norm,
                                    {projected, block.weight("index_k_norm", {latent.index_dim}),
                                     block.weight("index_k_norm_bias", {latent.index_dim})});
  const TensorId head_weights = block.linear("index_weights", input, latent.index_heads, block.wide());
  const TensorId cache =
      whole_history(block, "index_gather", write_cache(block, "index_cache", {keys}, 0, index_format(block)));

  const Sequences& sequences = block.batch().sequences;
  const double pairs = static_cast<double>(sequences.count) * attended_pairs(sequences, true, 0) / block.parallel().cp;
  const std::int64_t cached = ceil_div(sequences.kv_len, block.decodes() ? block.parallel().cp : 1);
  return score_keys(block, {queries, head_weights, cache},
                    {pairs, cached, std::min(latent.index_top_k, sequences.kv_len)});
}

LatentAttention local_sizes(const BlockBuilder& block) {
  const LatentSpec& latent = block.layer().latent;
  const Precision& precision = block.step().precision;
  Sequences sequences = with_own_share_of_cache(block, block.batch().sequences);
  const int cp = block.parallel().cp;
  const bool is_sparse = latent.index_heads > 0 && block.batch().sequences.kv_len > latent.index_top_k;
  // In prefill a rank has 1/cp of the queries. Their causal pairs cost what 1/cp of the heads would.
  if (is_sparse && !block.decodes()) sequences.q_len = ceil_div(sequences.q_len, cp);
  return {.sequences = {sequences},
          .heads = ceil_div(block.layer().heads / block.parallel().tp, is_sparse || block.decodes() ? 1 : cp),
          .dtype = latent_arithmetic(block),
          .kv_dtype = precision.kv_cache,
          .kv_rank = latent.kv_rank,
          .nope_dim = latent.nope_dim,
          .rope_dim = latent.rope_dim,
          .v_dim = latent.v_dim,
          .top_k = is_sparse ? ceil_div(latent.index_top_k, block.decodes() ? cp : 1) : 0,
          .absorbed = is_sparse || block.decodes()};
}

}  // namespace

DType latent_arithmetic(const BlockBuilder& block) {
  const Precision& precision = block.step().precision;
  return precision.kv_cache == DType::fp8 && block.device().multiplies(DType::fp8) ? DType::fp8 : precision.base();
}

// Stacks keep these keys in 8 bits beside weights of 4.
DType index_format(const BlockBuilder& block) {
  const Precision& precision = block.step().precision;
  if (precision.activations == DType::fp4) return DType::fp8;
  return is_narrow(precision.activations) ? precision.activations : precision.kv_cache;
}

TensorId score_keys(BlockBuilder& block, Tensors inputs, const IndexSizes& sizes) {
  const DType dtype = index_format(block);
  const std::int64_t heads = block.width(inputs[1]);
  const std::int64_t width = block.width(inputs[0]);
  const Bytes scores = Bytes{4}.scaled(sizes.pairs);
  const Bytes keys = bytes_of(checked_product(block.batch().sequences.count, sizes.cached, width / heads), dtype);
  const TensorType picked = TensorType::dense({block.rows(inputs[0]), sizes.top_k}, DType::int32);
  Work work{.read = block.type(inputs[0]).bytes() + keys + scores, .write = scores + picked.bytes()};
  work.mma_ops[block.device().multiplies(dtype) ? dtype : widened(dtype)] =
      2 * sizes.pairs * static_cast<double>(width);
  work.vector_ops[DType::fp32] = 2 * sizes.pairs * static_cast<double>(heads);
  return block
      .add({.name = "indexer", .kind = OpKind::indexer, .inputs = std::move(inputs), .tags = Tag::attention},
           {.sizes = work, .outputs = {picked}})
      .front();
}

// From the write to the cache, to each head's values.
static TensorId attend_to_latents(BlockBuilder& block, const Tensors& given) {
  const LatentSpec& latent = block.layer().latent;
  const std::int64_t heads = block.layer().heads / block.parallel().tp;
  const TensorId input = given[0];
  const TensorId query_latent = given[1];
  const TensorId plain = given[2];  // the queries, without rope and with it
  const TensorId roped = given[3];
  const TensorId compressed = given[4];
  const TensorId key = given[5];
  const std::int64_t rows = block.rows(input);
  const auto for_each_head = [&](std::int64_t width) { return checked_product(heads, width); };
  Tensors inputs{plain, roped, write_cache(block, "cache", {compressed, key}, 0, block.step().precision.kv_cache)};
  if (block.layer().has(Module::indexer))
    inputs.push_back(block.tagged(Tag::indexer, [&] { return pick_keys(block, input, query_latent); }));

  const LatentAttention sizes = local_sizes(block);
  const std::int64_t history = checked_product(block.batch().sequences.count, block.batch().sequences.kv_len);
  inputs[2] = whole_history(block, "latent_gather", inputs[2]);
  const Format up = block.format(Module::kv_up);
  const TensorId kv_up = block.weight("kv_up", {latent.kv_rank, for_each_head(latent.nope_dim + latent.v_dim)}, up);
  const bool recomputes = block.recomputes(LayerPart::attention);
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
    inputs[0] = block.multiply("q_absorb", {plain, kv_up}, heads, latent.kv_rank, up);
    const TensorId attended = merge_shares(block, attend(latent.kv_rank));
    return block.multiply("v_up", {attended, kv_up}, heads, latent.v_dim, up);
  }
  const TensorId latents = block.view("latents", inputs[2], history, latent.kv_rank);
  inputs.push_back(block.multiply("kv_up", {latents, kv_up}, 1, for_each_head(latent.nope_dim + latent.v_dim), up));
  block.last_operator().recomputed = recomputes || block.recomputes(LayerPart::latent_up);
  return attend(latent.v_dim);
}

TensorId latent_mixer(BlockBuilder& block, TensorId input) {
  const LatentSpec& latent = block.layer().latent;
  const std::int64_t heads = block.layer().heads / block.parallel().tp;
  const auto for_each_head = [&](std::int64_t width) { return checked_product(heads, width); };

  std::vector<BlockBuilder::Part> parts{{Module::kv_down, latent.kv_rank}, {Module::kv_down, latent.rope_dim}};
  if (latent.q_rank > 0) parts.push_back({Module::q_down, latent.q_rank});
  const Tensors down = block.linears("latent_down", "latent_split", input, parts);
  const TensorId query_latent = latent.q_rank > 0 ? block.norm("q_norm", down[2], latent.q_rank) : input;
  const std::size_t before_q_up = block.operator_count();
  const Tensors query =
      block.linears("q_up", "q_split", query_latent,
                    {{Module::q, for_each_head(latent.nope_dim)}, {Module::q, for_each_head(latent.rope_dim)}});
  block.recompute_from(before_q_up, LayerPart::latent_up);
  const TensorId compressed = block.norm("kv_norm", down[0], latent.kv_rank);
  const Tensors rotated = block.add({.name = "rope",
                                     .kind = OpKind::rope,
                                     .inputs = {query[1], down[1]},
                                     .recomputed = block.recomputes(LayerPart::latent_up)});
  const TensorId attended = block.for_each_phase({input, query_latent, query[0], rotated[0], compressed, rotated[1]},
                                                 std::bind_front(attend_to_latents, std::ref(block)));
  return block.linear("attn_out", attended, block.model().hidden, block.format(Module::o));
}

}  // namespace streamsim
