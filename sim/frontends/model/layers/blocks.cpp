#include "frontends/model/layers/blocks.h"

#include "frontends/model/layers/feed_forward.h"
#include "frontends/model/layers/mixers.h"
#include "frontends/model/layers/residual.h"

namespace streamsim {
namespace {

using WeightKind = BlockBuilder::WeightKind;

template <Mixer mixer>
Tensors mixer_block(BlockBuilder& block) {
  const int tp = block.parallel().tp;
  const Entry entry = enter(block, "attn");
  const TensorId input = gather_input(
      block, "attn", mixer == Mixer::latent ? entry.normed : block.quantised("qkv", entry.normed, WeightKind::linear),
      tp);
  const TensorId partial = mixer == Mixer::latent   ? latent_mixer(block, input)
                           : mixer == Mixer::linear ? linear_mixer(block, input)
                           : mixer == Mixer::mamba  ? mamba_mixer(block, input)
                                                    : grouped_query_mixer(block, input, mixer);
  return {entry.residual, reduce_output(block, "attn", partial, tp)};
}

// In the order of Mixer.
constexpr std::array<BuildBlock, 6> mixer_blocks{mixer_block<Mixer::full>,    mixer_block<Mixer::sliding>,
                                                 mixer_block<Mixer::chunked>, mixer_block<Mixer::latent>,
                                                 mixer_block<Mixer::linear>,  mixer_block<Mixer::mamba>};

Tensors norm_results(BlockBuilder& block, const std::string& name) {
  const Tensors results(block.carried().begin() + 1, block.carried().end());
  const TensorId sum = results.size() == 1 ? results[0] : block.apply(name + "_add", OpKind::add, results);
  return {block.carried()[0], block.norm(name + "_norm", sum, block.model().hidden)};
}

TensorId embed(BlockBuilder& block) {
  const int tp = block.parallel().tp;
  const TensorId table = block.weight("embedding", {ceil_div(block.model().vocab, tp), block.model().hidden});
  return reduce_output(block, "embedding",
                       block.apply("embedding", OpKind::embedding,
                                   {block.declare("tokens", {block.tokens()}, DType::int32, Storage::input), table}),
                       tp);
}

// The rows that the next tokens are chosen from, on every rank of the tensor-parallel group.
TensorId last_rows(BlockBuilder& block, TensorId normed) {
  const TensorId whole = gather_input(block, "final", normed, block.parallel().tp);
  if (block.decodes() || block.batch().sequences.q_len == 1) return whole;
  return block.apply("last_tokens", OpKind::embedding,
                     {block.declare("last", {block.batch().sequences.count}, DType::int32, Storage::input), whole});
}

// The logits of this rank's slice of the vocabulary.
TensorId lm_head(BlockBuilder& block, TensorId input) {
  const ModelSpec& model = block.model();
  const Shape shape{model.hidden, ceil_div(model.vocab, block.parallel().lm_head_tp)};
  const TensorId table = model.tied_embeddings
                             ? block.weight("embedding", shape, WeightKind::base, BufferTag::tied_head)
                             : block.weight("lm_head", shape);
  return block.multiply("lm_head", {input, table}, 1, shape.back(), WeightKind::base);
}

}  // namespace

std::vector<BuildBlock> blocks_of(const Layer& layer, const ModelStep& step) {
  std::vector<BuildBlock> blocks;
  if (layer.mixer != Mixer::none) {
    blocks.push_back(mixer_blocks.at(static_cast<std::size_t>(layer.mixer)));
    if (step.model.post_norms) blocks.push_back([](BlockBuilder& block) { return norm_results(block, "attn_post"); });
  }
  if (layer.feed_forward == FeedForward::none) return blocks;
  if (layer.feed_forward == FeedForward::dense) {
    blocks.push_back(dense_block);
  } else if (!dispatches_tokens(step.parallel)) {
    blocks.push_back(local_experts_block);
  } else {
    blocks.insert(blocks.end(), {dispatch_block, combine_block});
    if (step.software.dispatcher == Dispatcher::nccl) blocks.push_back(unpermute_block);
    if (step.parallel.tp > 1 && !step.parallel.sequence_parallel) blocks.push_back(regather_block);
  }
  if (step.model.post_norms) blocks.push_back([](BlockBuilder& block) { return norm_results(block, "mlp_post"); });
  return blocks;
}

Tensors embedding_block(BlockBuilder& block) {
  const ModelSpec& model = block.model();
  Tensors outputs{embed(block)};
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
  if (!block.batch().ends_sequences) return {};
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
  return {block.linear("join_down", joined, hidden)};
}

}  // namespace streamsim
