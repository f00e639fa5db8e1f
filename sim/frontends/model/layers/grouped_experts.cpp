#include "frontends/model/layers/grouped_experts.h"

#include <cmath>
#include <string>

#include "cost/kernels/routing.h"

namespace streamsim {
namespace {

// The host sizes each expert's product, so it waits for their counts, and the device then waits for its next launches.
void read_counts_back(BlockBuilder& block, const Tensors& counted) {
  const HostModel& host = block.host();
  if (host.eager == HostModel::Eager::all && host.per_readback > Time{})
    block.add({.name = "experts_readback", .kind = OpKind::host, .after = counted, .time = host.per_readback});
}

// Copies the first input's rows into another order, each as often as is needed, or sums them back.
TensorId moved_rows(BlockBuilder& block, std::string name, const Tensors& inputs, std::int64_t rows) {
  const TensorType result = block.activation(rows, block.width(inputs[0]));
  return block.apply(std::move(name), OpKind::copy, inputs,
                     {.sizes = Work{block.type(inputs[0]).bytes(), result.bytes()}, .outputs = {result}});
}

// A product for each expert in use, of an equal share of the rows. Narrow rows are written both ways round, and the
// backward pass keeps one of those.
TensorId grouped_product(BlockBuilder& block, const std::string& name, Tensors inputs, std::int64_t columns,
                         const Experts& sizes, bool recomputes_input) {
  const ExpertLoad load = busiest_load(sizes);
  const auto kernels = static_cast<int>(std::ceil(load.active_experts));
  if (is_narrow(sizes.dtype)) {
    const TensorType narrow = TensorType::dense(block.type(inputs[0]).shape, sizes.dtype);
    inputs[0] = block
                    .add({.name = name + "_quantise",
                          .kind = OpKind::cast,
                          .inputs = {inputs[0]},
                          .kernels = kernels,
                          .recomputed = recomputes_input},
                         {.sizes = Work{block.type(inputs[0]).bytes(), narrow.bytes().times(2)}, .outputs = {narrow}})
                    .front();
  }
  const Matmul each{.m = checked_round(std::ceil(load.rows / kernels)),
                    .n = columns,
                    .k = block.width(inputs[0]),
                    .dtype = sizes.dtype,
                    .input_dtype = sizes.dtype,
                    .weight_dtype = sizes.weight_dtype,
                    .scale_bytes = sizes.scale_bytes,
                    .scale_group = sizes.scale_group,
                    .cold = true};
  const TensorType result = block.activation(block.rows(inputs[0]), columns);
  return block
      .add({.name = name,
            .kind = OpKind::matmul,
            .inputs = std::move(inputs),
            .passes = load.rows / static_cast<double>(each.m),
            .kernels = kernels},
           {.sizes = each, .outputs = {result}})
      .front();
}

// One kernel, which also weighs each row by its router's probability.
TensorId experts_activation(BlockBuilder& block, TensorId input, std::int64_t width) {
  const TensorType result = block.activation(block.rows(input), width);
  const OpKind kind = block.layer().gated_mlp ? OpKind::silu : OpKind::gelu;
  Work work{block.type(input).bytes(), result.bytes()};
  work.vector_ops[DType::fp32] = info(kind).ops_per_element * static_cast<double>(result.elements());
  const TensorId activated = block.apply("experts_activation", kind, {input}, {.sizes = work, .outputs = {result}});
  block.last_operator().recomputed = block.recomputes(LayerPart::activations);
  return activated;
}

}  // namespace

// A softmax, the top k, the balancing loss, and the counts and indices of the permutation each pass over the scores.
TensorId route_tokens(BlockBuilder& block, TensorId scores) {
  constexpr double small_kernels = 16;
  const TensorId choices = block.streamed("route", {scores}, TensorType(block.type(scores)), 1);
  block.last_operator().passes = small_kernels;
  block.last_operator().tags.add(Tag::routing);
  return choices;
}

TensorId grouped_experts(BlockBuilder& block, const Tensors& inputs, const Experts& sizes) {
  const auto first_weight = inputs.begin() + (sizes.dispatched ? 1 : 2);
  const Tensors tokens(inputs.begin(), first_weight);
  const auto with_weights = [&](TensorId rows) {
    Tensors operands{rows};
    operands.insert(operands.end(), first_weight, inputs.end());
    return operands;
  };
  const ExpertLoad load = busiest_load(sizes);
  const std::int64_t width = sizes.intermediate / sizes.moe_tp;
  // Rows arrive in the order of their senders, which suits a rank that has one whole expert.
  const bool sorts = !sizes.dispatched || load.local_experts > 1 || sizes.moe_tp > 1;

  read_counts_back(block, tokens);
  TensorId rows = sorts ? moved_rows(block, "experts_permute", tokens, checked_round(std::ceil(load.rows))) : tokens[0];
  rows = grouped_product(block, "experts_up", with_weights(rows), (sizes.gated ? 2 : 1) * width, sizes, false);
  rows = grouped_product(block, "experts_down", with_weights(experts_activation(block, rows, width)), sizes.hidden,
                         sizes, block.recomputes(LayerPart::activations));
  return sorts ? moved_rows(block, "experts_unpermute", {rows}, block.rows(tokens[0])) : rows;
}

}  // namespace streamsim
