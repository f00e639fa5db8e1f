#include "frontends/model/layers/residual.h"

namespace streamsim {

std::int64_t rows_for_group(const BlockBuilder& block, int ranks) {
  return ceil_div(checked_product(block.tokens(), ranks), block.parallel().tp);
}

std::int64_t residual_rows(const BlockBuilder& block) {
  return block.parallel().sequence_parallel ? rows_for_group(block, 1) : block.tokens();
}

std::int64_t residual_width(const BlockBuilder& block) {
  return checked_product(block.model().hidden, block.model().residual_streams);
}

TensorId sum_carried(BlockBuilder& block, const std::string& name) {
  const Tensors& carried = block.carried();
  const std::int64_t streams = block.model().residual_streams;
  const bool is_whole = carried.size() == 1 && (streams == 1 || block.width(carried[0]) == residual_width(block));
  if (is_whole) return carried[0];
  if (streams == 1) return block.apply(name + "_add", OpKind::add, carried);
  // Each stream becomes a mix of all of them and of the results.
  return block.streamed(name + "_mix", carried, block.activation(block.rows(carried[0]), residual_width(block)),
                        2.0 * static_cast<double>(streams + 1));
}

// Hyper-connections weigh the streams by a small product of them all, which also gives the weights of the next mix.
static TensorId join_streams(BlockBuilder& block, const std::string& name, TensorId residual) {
  const std::int64_t streams = block.model().residual_streams;
  if (streams == 1) return residual;
  const bool mixes_again = block.is_in_a_layer();
  const TensorId weights =
      block.linear(name + "_weigh", residual, streams * (mixes_again ? streams + 2 : 1), block.wide(), true);
  return block.streamed(name + "_join", {residual, weights, block.weight(name + "_scales", {mixes_again ? 3 : 1})},
                        block.activation(block.rows(residual), block.model().hidden), 2);
}

Entry enter(BlockBuilder& block, const std::string& name) {
  const TensorId residual = sum_carried(block, name);
  const TensorId joined = join_streams(block, name, residual);
  if (block.is_in_a_layer() && block.layer().post_norms_only) return {residual, joined};
  const TensorId normed = block.norm(name + "_norm", joined, block.model().hidden);
  if (block.is_in_a_layer()) block.recompute_from(block.operator_count() - 1, LayerPart::norms);
  return {residual, normed};
}

TensorId gather_input(BlockBuilder& block, const std::string& name, TensorId input, int ranks) {
  const int tp = block.parallel().tp;
  const std::int64_t rows = rows_for_group(block, ranks);
  if (block.parallel().sequence_parallel) {
    const TensorId gathered = block.collective(name + "_gather", OpKind::all_gather, input, {ranks}, rows);
    if (gathered != input) block.last_operator().recomputed = true;  // so that only the slice is kept
    return gathered;
  }
  if (block.trains() && ranks > 1 && ranks <= tp) {
    const Operator share{.name = name + "_share",
                         .kind = OpKind::reshape,
                         .inputs = {input},
                         .gradient_group = block.placements().in_groups(block.submesh(), ranks, 1)};
    return block.add(share, {.outputs = {TensorType::dense({rows, block.width(input)}, block.type(input).dtype)}})
        .front();
  }
  if (ranks <= tp) return block.view(name + "_slice", input, rows, block.width(input));
  return block.collective(name + "_gather", OpKind::all_gather, input, {ranks / tp, tp}, rows);
}

TensorId reduce_output(BlockBuilder& block, const std::string& name, TensorId partial, int ranks) {
  const int tp = block.parallel().tp;
  if (!block.parallel().sequence_parallel && ranks <= tp) {
    const TensorId whole =
        block.collective(name + "_reduce", OpKind::all_reduce, partial, {ranks}, block.rows(partial));
    return block.collective(name + "_regather", OpKind::all_gather, whole, {tp / ranks, ranks}, block.tokens());
  }
  const TensorId own =
      block.collective(name + "_reduce", OpKind::reduce_scatter, partial, {ranks}, rows_for_group(block, 1));
  return block.parallel().sequence_parallel
             ? own
             : block.collective(name + "_regather", OpKind::all_gather, own, {tp}, block.tokens());
}

}  // namespace streamsim
