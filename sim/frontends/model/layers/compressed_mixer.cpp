// DeepSeek-V4's attention. A query sees the latest tokens whole, and each stretch of earlier ones as one vector. The
// keys, the compressors and the indexer are whole on every rank of a tensor-parallel group.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "cost/work.h"
#include "frontends/model/layers/mixers.h"

namespace streamsim {
namespace {

// Adds a kernel that updates a buffer of fixed size for each sequence, and returns the buffer.
TensorId keep_rows(BlockBuilder& block, const std::string& name, TensorId rows, std::int64_t kept, DType dtype) {
  if (block.trains()) return rows;
  const TensorId state =
      block.declare(name, {block.submesh().sequences, kept, block.width(rows)}, dtype, Storage::state);
  return block.add({.name = name + "_write", .kind = OpKind::reshape_and_cache, .inputs = {rows, state}, .in_place = 1})
      .front();
}

// Projects each token to a value and a gate, and caches their weighted mean for each stretch. Overlapping stretches
// need two of each. The stretch that is not yet full waits in fp32.
TensorId compress(BlockBuilder& block, const std::string& name, TensorId input, std::int64_t width, DType dtype) {
  constexpr double softmax_ops = 5;
  const CompressedSpec& spec = block.layer().compressed;
  const std::int64_t copies = spec.sparse ? 2 : 1;
  const TensorId projected = block.linear(name + "_in", input, checked_product(2, copies, width), block.wide());
  Tensors inputs{projected, block.weight(name + "_positions", {spec.ratio, copies * width})};
  // A prefill's whole stretches go straight through, so only a decode pays for that wait.
  const TensorId waiting = block.view(name + "_last", projected, block.batch().sequences.count, block.width(projected));
  const TensorId state = keep_rows(block, name + "_state", waiting, copies * spec.ratio, DType::fp32);
  const TensorId pooled =
      block.streamed(name, inputs, block.activation(ceil_div(block.rows(input), spec.ratio), width), softmax_ops);
  block.last_operator().after = {state};
  const TensorId normed = block.norm(name + "_norm", pooled, width);
  if (block.trains()) return normed;

  const WorkloadSpec& workload = block.step().workload;
  const std::int64_t kept = ceil_div(workload.context + workload.tokens + workload.draft.depth, spec.ratio);
  const TensorId cache =
      block.declare(name + "_cache", {block.submesh().sequences, kept, width}, dtype, Storage::kv_cache);
  return block
      .add({.name = name + "_write", .kind = OpKind::reshape_and_cache, .inputs = {normed, cache}, .in_place = 1})
      .front();
}

TensorId pick_stretches(BlockBuilder& block, TensorId input, TensorId query_latent) {
  const CompressedSpec& spec = block.layer().compressed;
  const Sequences& each = block.batch().sequences;
  const TensorId queries = block.linear("index_q", query_latent, checked_product(spec.index_heads, spec.index_dim),
                                        block.format(Module::indexer));
  const TensorId head_weights = block.linear("index_weights", input, spec.index_heads, block.wide());
  const TensorId cache = compress(block, "index_compress", input, spec.index_dim, index_format(block));
  const std::int64_t cached = ceil_div(each.kv_len, spec.ratio);
  const double pairs =
      static_cast<double>(each.count) * attended_pairs(each, true, 0) / static_cast<double>(spec.ratio);
  return score_keys(block, {queries, head_weights, cache}, {pairs, cached, std::min(cached, spec.index_top_k)});
}

// It is priced as sparse latent attention in which every query gathers the mean number of vectors.
LatentAttention compressed_sizes(const BlockBuilder& block) {
  const CompressedSpec& spec = block.layer().compressed;
  const Sequences& each = block.batch().sequences;
  double pairs = attended_pairs(each, true, spec.window);
  if (spec.ratio > 0)
    pairs += attended_pairs(each, true, spec.sparse ? checked_product(spec.index_top_k, spec.ratio) : 0) /
             static_cast<double>(spec.ratio);
  const std::int64_t keys = checked_round(std::ceil(pairs / static_cast<double>(each.q_len)));
  return {.sequences = {{each.count, each.q_len, each.q_len + keys - 1}},
          .heads = block.layer().heads / block.parallel().tp,
          .dtype = latent_arithmetic(block),
          .kv_dtype = block.step().precision.kv_cache,
          .kv_rank = spec.head_dim,
          .rope_dim = 0,
          .top_k = keys,
          .absorbed = true};
}

// Takes the layer's input, the compressed queries, the queries and the keys.
TensorId attend_to_stretches(BlockBuilder& block, const Tensors& given) {
  const CompressedSpec& spec = block.layer().compressed;
  const LatentAttention sizes = compressed_sizes(block);
  const TensorId input = given[0];
  Tensors inputs{given[2], keep_rows(block, "window", given[3], spec.window, sizes.kv_dtype),
                 block.weight("sinks", {sizes.heads})};
  if (spec.ratio > 0) inputs.push_back(compress(block, "compress", input, spec.head_dim, sizes.kv_dtype));
  if (spec.sparse) inputs.push_back(block.tagged(Tag::indexer, [&] { return pick_stretches(block, input, given[1]); }));
  const Tensors attended =
      block.add({.name = "attention",
                 .kind = OpKind::mla_attention,
                 .inputs = inputs,
                 .tags = Tag::attention,
                 .recomputed = block.recomputes(LayerPart::attention)},
                {.sizes = sizes, .outputs = {block.activation(block.rows(input), block.width(given[2]))}});
  return attended.front();
}

}  // namespace

TensorId compressed_mixer(BlockBuilder& block, TensorId input) {
  const CompressedSpec& spec = block.layer().compressed;
  const std::int64_t width = checked_product(block.layer().heads / block.parallel().tp, spec.head_dim);
  const Tensors down = block.linears("latent_down", "latent_split", input,
                                     {{Module::q_down, spec.q_rank}, {Module::kv_down, spec.head_dim}});
  const TensorId query_latent = block.norm("q_norm", down[0], spec.q_rank);
  const TensorId queries = block.linear("q_up", query_latent, width, block.format(Module::q));
  const TensorId keys = block.norm("kv_norm", down[1], spec.head_dim);
  const Tensors rotated = block.add({.name = "rope", .kind = OpKind::rope, .inputs = {queries, keys}});

  const TensorId attended = block.for_each_phase({input, query_latent, rotated[0], rotated[1]},
                                                 std::bind_front(attend_to_stretches, std::ref(block)));

  // The cached vectors are values too, so the results are rotated back.
  const TensorId unrotated = block.apply("unrope", OpKind::rope, {attended});
  const std::int64_t groups = spec.out_groups / block.parallel().tp;
  const Format format = block.format(Module::o_down);
  const TensorId weight = block.weight("attn_down", {groups, width / groups, spec.out_rank}, format);
  return block.linear("attn_out", block.multiply("attn_down", {unrotated, weight}, groups, spec.out_rank, format),
                      block.model().hidden, block.format(Module::o));
}

}  // namespace streamsim
