// Linear attention and Mamba, which keep a state of fixed size in place of a cache.
#include <algorithm>

#include "frontends/model/layers/mixers.h"

namespace streamsim {
namespace {

struct Scan {
  OpKind kind;
  std::int64_t heads;
  std::int64_t key_dim;  // each head's state is key_dim x value_dim
  std::int64_t value_dim;
  double state_passes;  // products of a token with the state
  std::int64_t parameters_each;
};

// Reads and updates each sequence's slice of a buffer that stays for the whole step.
TensorId with_state(BlockBuilder& block, const std::string& name, OpKind kind, Tensors inputs, TensorType state,
                    Work work, const TensorType& result) {
  for (const TensorId input : inputs) work.read += block.type(input).bytes();
  work.write = result.bytes();
  if (block.trains()) return block.apply(name, kind, inputs, {.sizes = work, .outputs = {result}});
  work.update = state.bytes().times(block.batch().sequences.count);
  // One for each drafted token too, to go back to when the next is rejected.
  state.shape.insert(state.shape.begin(), block.submesh().sequences * (1 + block.step().workload.draft.depth));
  inputs.push_back(block.declare(name + "_state", state.shape, state.dtype, Storage::state));
  return block
      .add({.name = name, .kind = kind, .inputs = inputs, .in_place = inputs.size() - 1},
           {.sizes = work, .outputs = {block.type(inputs.back()), result}})
      .back();
}

TensorId convolve(BlockBuilder& block, TensorId input, std::int64_t taps, bool bias) {
  constexpr double activation_ops = 6;
  const std::int64_t width = block.width(input);
  Tensors inputs{input, block.weight("conv", {taps, width})};
  if (bias) inputs.push_back(block.weight("conv_bias", {width}));
  Work work;
  work.vector_ops[DType::fp32] =
      (2 * static_cast<double>(taps) + activation_ops) * static_cast<double>(block.type(input).elements());
  return with_state(block, "conv", OpKind::causal_conv, inputs,
                    block.activation(std::max<std::int64_t>(1, taps - 1), width), work,
                    block.activation(block.rows(input), width));
}

// A few tokens update the state one by one. More go in chunks, as matrix products, which write each chunk's state.
TensorId scan(BlockBuilder& block, const Scan& shape, Tensors inputs) {
  constexpr std::int64_t chunk = 64;
  const std::int64_t rows = block.rows(inputs[0]);
  const TensorType state = TensorType::dense({shape.heads, shape.key_dim, shape.value_dim}, DType::fp32);
  const double state_ops = 2 * shape.state_passes * static_cast<double>(rows) * static_cast<double>(state.elements());
  Work work;
  if (is_decode({block.batch().sequences})) {
    work.vector_ops[DType::fp32] = state_ops;
  } else {
    work.mma_ops[block.step().precision.base()] =
        state_ops +
        4.0 * chunk * static_cast<double>(rows) * static_cast<double>(shape.heads * (shape.key_dim + shape.value_dim));
    work.read = state.bytes().times(ceil_div(rows, chunk));
  }
  inputs.push_back(block.weight("decay", {shape.parameters_each, shape.heads}));
  const TensorType result = block.activation(rows, shape.heads * shape.value_dim);
  return block.tagged(Tag::attention,
                      [&] { return with_state(block, "scan", shape.kind, inputs, state, work, result); });
}

TensorId gated_output(BlockBuilder& block, TensorId scanned, TensorId gate, std::int64_t norm_length) {
  const TensorId normed =
      block.apply("scan_norm", OpKind::rms_norm, {scanned, block.weight("scan_norm", {norm_length}), gate});
  return block.linear("scan_out", normed, block.model().hidden, block.format(Module::scan_out));
}

}  // namespace

TensorId linear_mixer(BlockBuilder& block, TensorId input) {
  const LinearSpec& linear = block.layer().linear;
  const std::int64_t heads = linear.value_heads / block.parallel().tp;
  const std::int64_t values = checked_product(heads, linear.value_dim);
  const std::int64_t mixed =
      checked_sum(checked_product(2, linear.key_heads / block.parallel().tp, linear.key_dim), values);
  const Tensors parts =
      block.split("scan_split",
                  block.linear("scan_in", input, checked_sum(mixed, values + 2 * heads), block.format(Module::scan_in)),
                  {mixed, values, 2 * heads});
  const TensorId scanned = block.for_each_phase({parts[0], parts[2]}, [&](const Tensors& own) {
    return scan(block, {OpKind::linear_attention, heads, linear.key_dim, linear.value_dim, 3, 2},
                {convolve(block, own[0], linear.conv, false), own[1]});
  });
  return gated_output(block, scanned, parts[1], linear.value_dim);
}

TensorId mamba_mixer(BlockBuilder& block, TensorId input) {
  const MambaSpec& mamba = block.layer().mamba;
  const std::int64_t heads = mamba.heads / block.parallel().tp;
  const std::int64_t inner = checked_product(heads, mamba.head_dim);
  const std::int64_t mixed =
      checked_sum(inner, checked_product(2, ceil_div(mamba.groups, block.parallel().tp), mamba.state));
  const Tensors parts = block.split(
      "scan_split", block.linear("scan_in", input, checked_sum(mixed, inner + heads), block.format(Module::scan_in)),
      {mixed, inner, heads});
  const TensorId scanned = block.for_each_phase({parts[0], parts[2]}, [&](const Tensors& own) {
    return scan(block, {OpKind::mamba_scan, heads, mamba.state, mamba.head_dim, 2, 3},
                {convolve(block, own[0], mamba.conv, mamba.conv_bias), own[1]});
  });
  return gated_output(block, scanned, parts[1], inner);
}

}  // namespace streamsim
