#include "workload/blocks.h"

#include <algorithm>

namespace streamsim {
namespace {

struct Entry {
  TensorId residual;
  TensorId normed;
};

Entry enter(BlockBuilder& block, const std::string& name, bool adds_result) {
  const Shape shape{block.batch().tokens(), block.model().hidden};
  TensorId residual = block.input("residual", shape, block.step().precision);
  if (adds_result)
    residual =
        block.apply(name + "_add", OpKind::add, {residual, block.input("result", shape, block.step().precision)});
  return {residual, block.norm(name + "_norm", residual, block.model().hidden)};
}

std::int64_t local_vocab(const ModelStep& step) { return ceil_div(step.model.vocab, step.parallel.tp); }

}  // namespace

Graph embedding_block(const ModelStep& step, const Batch& batch) {
  BlockBuilder block(step, batch);
  const TensorId rows = block.apply("embedding", OpKind::embedding,
                                    {block.input("tokens", {batch.tokens()}, DType::int32),
                                     block.weight("embedding", {local_vocab(step), step.model.hidden})});
  const TensorId whole = block.across_tensor_group("embedding_reduce", OpKind::all_reduce, rows);
  return std::move(block).finish({whole});
}

Graph mixer_block(const ModelStep& step, const Batch& batch, Mixer mixer, bool adds_result) {
  const ModelSpec& model = step.model;
  const Attention sizes{.sequences = {batch.sequences},
                        .heads = model.heads / step.parallel.tp,
                        .kv_heads = ceil_div(model.kv_heads, step.parallel.tp),
                        .head_dim = model.head_dim,
                        .dtype = step.precision,
                        .kv_dtype = step.precision,
                        .window = mixer == Mixer::sliding ? model.window : 0};
  const std::int64_t q_width = checked_product(sizes.heads, model.head_dim);
  const std::int64_t kv_width = checked_product(sizes.kv_heads, model.head_dim);
  const std::int64_t history = step.workload.context + step.workload.tokens;

  BlockBuilder block(step, batch);
  const Entry entry = enter(block, "attn", adds_result);
  const TensorId projected = block.linear("qkv", entry.normed, q_width + checked_product(2, kv_width), model.qkv_bias);
  std::vector<TensorId> qkv = block.split("qkv_split", projected, {q_width, kv_width, kv_width});
  if (model.qk_norm) {
    qkv[0] = block.norm("q_norm", qkv[0], model.head_dim);
    qkv[1] = block.norm("k_norm", qkv[1], model.head_dim);
  }
  const std::vector<TensorId> rotated = block.add({.name = "rope", .kind = OpKind::rope, .inputs = {qkv[0], qkv[1]}});
  const TensorId cache = block.cache({step.workload.batch / step.parallel.dp,
                                      sizes.window == 0 ? history : std::min(history, sizes.window), 2, kv_width});
  const TensorId cached = block
                              .add({.name = "cache_write",
                                    .kind = OpKind::reshape_and_cache,
                                    .inputs = {rotated[1], qkv[2], cache},
                                    .in_place = 2})
                              .front();
  const TensorId attended = block.apply("attention", OpKind::attention, {rotated[0], cached}, {.sizes = sizes});
  const TensorId partial = block.linear("attn_out", attended, model.hidden, model.out_bias);
  const TensorId result = block.across_tensor_group("attn_reduce", OpKind::all_reduce, partial);
  return std::move(block).finish({entry.residual, result});
}

Graph feed_forward_block(const ModelStep& step, const Batch& batch) {
  const ModelSpec& model = step.model;
  const std::int64_t width = model.ffn / step.parallel.tp;
  BlockBuilder block(step, batch);
  const Entry entry = enter(block, "mlp", true);
  TensorId hidden = 0;
  if (model.gated_mlp) {
    const auto halves =
        block.split("gate_split", block.linear("gate_up", entry.normed, 2 * width, model.mlp_bias), {width, width});
    hidden = block.apply("gate_mul", OpKind::mul, {block.apply("activation", OpKind::silu, {halves[0]}), halves[1]});
  } else {
    hidden = block.apply("activation", OpKind::gelu, {block.linear("up", entry.normed, width, model.mlp_bias)});
  }
  const TensorId partial = block.linear("down", hidden, model.hidden, model.mlp_bias);
  const TensorId result = block.across_tensor_group("mlp_reduce", OpKind::all_reduce, partial);
  return std::move(block).finish({entry.residual, result});
}

Graph head_block(const ModelStep& step, const Batch& batch) {
  BlockBuilder block(step, batch);
  TensorId last = enter(block, "final", true).normed;
  if (!batch.ends_sequences) return std::move(block).finish({});
  if (batch.sequences.q_len > 1)
    last = block.apply("last_tokens", OpKind::embedding,
                       {block.input("last", {batch.sequences.count}, DType::int32), last});
  const TensorId table =
      block.weight(step.model.tied_embeddings ? "embedding" : "lm_head", {step.model.hidden, local_vocab(step)});
  const TensorId logits = block.across_tensor_group("logits_gather", OpKind::all_gather,
                                                    block.apply("lm_head", OpKind::matmul, {last, table}));
  return std::move(block).finish({logits});
}

}  // namespace streamsim
