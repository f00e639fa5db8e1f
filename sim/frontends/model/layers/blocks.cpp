#include "frontends/model/layers/blocks.h"

#include "frontends/model/layers/feed_forward.h"
#include "frontends/model/layers/mixers.h"
#include "frontends/model/layers/residual.h"

namespace streamsim {
namespace {

TensorId mix(BlockBuilder& block, TensorId input) {
  switch (block.layer().mixer) {
    case Mixer::latent: return latent_mixer(block, input);
    case Mixer::compressed: return compressed_mixer(block, input);
    case Mixer::linear: return linear_mixer(block, input);
    case Mixer::mamba: return mamba_mixer(block, input);
    default: return grouped_query_mixer(block, input);
  }
}

// An indexer and a compressor read wide rows too, so a latent's are not narrowed ahead of the gather.
Tensors mixer_block(BlockBuilder& block) {
  const int tp = block.parallel().tp;
  const Entry entry = enter(block, "attn");
  const TensorId rows =
      block.layer().has(Module::kv_down)
          ? entry.normed
          : block.quantised_for("qkv", entry.normed, {Module::q, Module::k, Module::v, Module::scan_in});
  return {entry.residual, reduce_output(block, "attn", mix(block, gather_input(block, "attn", rows, tp)), tp)};
}

// Attention and the MLP both read the layer's input, so one collective sums both.
Tensors parallel_block(BlockBuilder& block) {
  const int tp = block.parallel().tp;
  const Entry entry = enter(block, "attn");
  const bool has_own_norm = block.layer().parallel_mlp == ParallelMlp::own_norm;
  const TensorId rows = has_own_norm ? entry.normed
                                     : block.quantised_for("qkv", entry.normed,
                                                           {Module::q, Module::k, Module::v, Module::gate, Module::up});
  const TensorId input = gather_input(block, "attn", rows, tp);
  const TensorId attended = grouped_query_mixer(block, input);
  const TensorId fed = dense_mlp(block, has_own_norm ? block.norm("mlp_norm", input, block.model().hidden) : input);
  return {entry.residual, reduce_output(block, "mlp", block.apply("mlp_add", OpKind::add, {attended, fed}), tp)};
}

// The residual stream gates the layer's slice of the second embedding. Every rank does all of this.
Tensors layer_embedding_block(BlockBuilder& block) {
  const std::int64_t hidden = block.model().hidden;
  const TensorId residual = sum_carried(block, "slice");
  const TensorId input = block.view("slice_input", residual, block.rows(residual), hidden);
  const TensorId gate = block.linear("slice_gate", input, block.model().layer_embedding.width, block.wide());
  const TensorId gated = block.apply("slice_mul", OpKind::gelu, {gate});
  return {residual, block.norm("slice_norm", block.linear("slice_up", gated, hidden, block.wide()), hidden)};
}

Tensors norm_results(BlockBuilder& block, const std::string& name) {
  const Tensors results(block.carried().begin() + 1, block.carried().end());
  const TensorId sum = results.size() == 1 ? results[0] : block.apply(name + "_add", OpKind::add, results);
  return {block.carried()[0], block.norm(name + "_norm", sum, block.model().hidden)};
}

TensorId look_up(BlockBuilder& block, const std::string& name, TensorId table) {
  const TensorId tokens = block.declare("tokens", {block.tokens()}, DType::int32, Storage::input);
  return reduce_output(block, name, block.apply(name, OpKind::embedding, {tokens, table}), block.parallel().tp);
}

// No operator reads a vision tower, so its weights are held with the embedding's, on the same ranks.
TensorId embedding_table(BlockBuilder& block, Shape shape, BufferTag tag) {
  const TensorId table = block.weight("embedding", std::move(shape), block.wide(), tag);
  block.pad_last_weight(bytes_of(ceil_div(block.model().vision_parameters, block.parallel().tp), block.wide().weights));
  return table;
}

TensorId embed(BlockBuilder& block) {
  const Shape shape{ceil_div(block.model().vocab, block.parallel().tp), block.model().hidden};
  return look_up(block, "embedding", embedding_table(block, shape, BufferTag::none));
}

// Every layer's slice is made here, from the token and from its embedding.
TensorId with_layer_embeddings(BlockBuilder& block, TensorId embedded) {
  const auto [width, vocab, slices] = block.model().layer_embedding;
  const std::int64_t all = checked_product(width, slices);
  const TensorId table = block.weight("slices", {ceil_div(vocab, block.parallel().tp), all});
  const TensorId looked_up = look_up(block, "slices", table);
  const TensorId projected = block.norm("slices_norm", block.linear("slices_up", embedded, all, block.wide()), width);
  return block.streamed("slices_add", {looked_up, projected, embedded}, TensorType(block.type(embedded)), 1);
}

// The rows that the next tokens are chosen from, on every rank of the tensor-parallel group.
TensorId last_rows(BlockBuilder& block, TensorId normed) {
  const TensorId whole = gather_input(block, "final", normed, block.parallel().tp);
  const Batch& batch = block.batch();
  if (block.decodes() || batch.sequences.q_len == 1) return whole;
  const std::int64_t rows =
      (batch.ends_sequences ? batch.sequences.count : 0) + batch.decodes.count * batch.decodes.q_len;
  return block.apply("last_tokens", OpKind::embedding,
                     {block.declare("last", {rows}, DType::int32, Storage::input), whole});
}

// The logits of this rank's slice of the vocabulary.
TensorId lm_head(BlockBuilder& block, TensorId input) {
  const ModelSpec& model = block.model();
  const Shape shape{model.hidden, ceil_div(model.vocab, block.parallel().lm_head_tp)};
  const Format format = model.head_format.value_or(block.wide());
  // A tied head is a copy of the table, unless the same ranks hold the same slices of it.
  const ParallelSpec& parallel = block.parallel();
  const bool has_the_table =
      parallel.lm_head_tp == parallel.tp && (parallel.pp == 1 || parallel.pipeline == Pipeline::dualpipe);
  const BufferTag tag = model.tied_embeddings ? BufferTag::tied_head : BufferTag::none;
  const TensorId table = model.tied_embeddings && has_the_table ? embedding_table(block, shape, tag)
                                                                : block.weight("lm_head", shape, format, tag);
  return block.multiply("lm_head", {input, table}, 1, shape.back(), format);
}

void add_feed_forward(std::vector<BuildBlock>& blocks, const Layer& layer, const ModelStep& step) {
  const bool dispatches = dispatches_tokens(step.parallel);
  if (layer.feed_forward == FeedForward::dense) {
    blocks.push_back(dense_block);
  } else {
    blocks.push_back(dispatches ? dispatch_block : local_experts_block);
    if (dispatches) blocks.push_back(combine_block);
    if (dispatches && step.software.dispatcher == Dispatcher::nccl) blocks.push_back(unpermute_block);
    if (dispatches && layer.experts.latent > 0) blocks.push_back(latent_out_block);
    if (layer.experts.own_norms) blocks.push_back(branch_norms_block);
    if (dispatches && step.parallel.tp > 1 && !step.parallel.sequence_parallel) blocks.push_back(regather_block);
  }
  if (layer.post_norms) blocks.push_back([](BlockBuilder& block) { return norm_results(block, "mlp_post"); });
}

}  // namespace

std::vector<BuildBlock> blocks_of(const Layer& layer, const ModelStep& step) {
  std::vector<BuildBlock> blocks;
  if (layer.parallel_mlp != ParallelMlp::none) {
    blocks.push_back(parallel_block);
  } else if (layer.mixer != Mixer::none) {
    blocks.push_back(mixer_block);
    if (layer.post_norms) blocks.push_back([](BlockBuilder& block) { return norm_results(block, "attn_post"); });
  }
  if (layer.parallel_mlp == ParallelMlp::none && layer.feed_forward != FeedForward::none)
    add_feed_forward(blocks, layer, step);
  if (step.model.layer_embedding.width > 0) blocks.push_back(layer_embedding_block);
  return blocks;
}

std::pair<std::size_t, std::size_t> feed_forward_blocks(const Layer& layer, const ModelStep& step) {
  if (layer.parallel_mlp != ParallelMlp::none) return {0, 1};
  const std::size_t end = blocks_of(layer, step).size() - (step.model.layer_embedding.width > 0 ? 1 : 0);
  std::vector<BuildBlock> own;
  if (layer.feed_forward != FeedForward::none) add_feed_forward(own, layer, step);
  return {end - own.size(), end};
}

Tensors embedding_block(BlockBuilder& block) {
  const ModelSpec& model = block.model();
  Tensors outputs{embed(block)};
  if (model.layer_embedding.width > 0) outputs = {with_layer_embeddings(block, outputs[0])};
  if (model.learned_positions)
    outputs.push_back(block.apply("positions", OpKind::embedding,
                                  {block.declare("positions", {residual_rows(block)}, DType::int32, Storage::input),
                                   block.weight("positions", {model.max_positions.value_or(1), model.hidden})}));
  return outputs;
}

// It hands on the logits, and before them the hidden state where a draft head wants that.
Tensors head_block(BlockBuilder& block) {
  const ModelSpec& model = block.model();
  const int tp = block.parallel().tp;
  const int ranks = block.parallel().lm_head_tp;
  const TensorId normed = enter(block, "final").normed;
  if (!block.batch().ends_sequences && block.batch().decodes.count == 0) return {};
  const TensorId last = last_rows(block, normed);
  const std::int64_t own_rows = block.rows(last);
  const std::int64_t rows = ceil_div(checked_product(own_rows, ranks), tp);
  const TensorId input = ranks <= tp
                             ? block.view("head_slice", last, rows, model.hidden)
                             : block.collective("head_gather", OpKind::all_gather, last, {ranks / tp, tp}, rows);
  const TensorId logits = block.tagged(Tag::sampling, [&] {
    TensorId own = lm_head(block, input);
    if (ranks > tp) own = block.collective("logits_return", OpKind::all_to_all, own, {ranks / tp, tp}, rows);
    return block.collective("logits_gather", OpKind::all_gather, own, {tp}, checked_product(rows, tp));
  });
  return block.step().workload.draft.depth > 0 ? Tensors{normed, logits} : Tensors{logits};
}

// The loss keeps its probabilities in fp32, and each rank of the group has a slice of the vocabulary.
Tensors loss_block(BlockBuilder& block) {
  constexpr double ops_for_a_logit = 8;
  const int ranks = block.parallel().lm_head_tp;
  const TensorId input = gather_input(block, "final", enter(block, "final").normed, ranks);
  const TensorId logits = lm_head(block, input);
  const TensorType probabilities = TensorType::dense({block.rows(input), block.width(logits)}, DType::fp32);
  Work work{.read = block.type(logits).bytes(), .write = probabilities.bytes(), .update = block.type(logits).bytes()};
  work.vector_ops[DType::fp32] = ops_for_a_logit * static_cast<double>(probabilities.elements());
  const TensorId loss =
      block.apply("loss", OpKind::cross_entropy, {logits}, {.sizes = work, .outputs = {probabilities}});
  block.collective("loss_reduce", OpKind::all_reduce, block.view("loss_sums", loss, block.rows(input), 2), {ranks},
                   block.rows(input));
  return {};
}

Tensors draft_entry_block(BlockBuilder& block) {
  const std::int64_t hidden = block.model().hidden;
  const std::int64_t rows = residual_rows(block);
  const TensorId chosen = block.apply("choose", OpKind::max, {block.carried()[1]}, {.axes = {1}});
  const TensorId embedded = block.apply(
      "embedding", OpKind::embedding, {chosen},
      {.sizes = Work{.read = block.activation(rows, hidden).bytes(), .write = block.activation(rows, hidden).bytes()},
       .outputs = {block.activation(rows, hidden)}});
  const TensorId state = block.view("state", block.carried()[0], rows, hidden);
  const TensorId joined = block.apply(
      "join", OpKind::concat, {block.norm("state_norm", state, hidden), block.norm("token_norm", embedded, hidden)});
  return {block.linear("join_down", joined, hidden, block.step().precision.usual_for(Module::o))};
}

}  // namespace streamsim
