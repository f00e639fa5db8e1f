#include "graph/graph.h"

#include <fmt/core.h>

#include <algorithm>

namespace streamsim {
namespace {

Inferred infer_or_leave_opaque(const Operator& op, const Operands& operands) {
  if (!operands.attributes.outputs.empty()) return {operands.attributes.outputs, operands.attributes.sizes};
  try {
    return op.about().infer(operands);
  } catch (const UnknownSizes& unknown) {
    const bool passes_opaque_tensor_on = op.about().family == Family::view && operands.inputs.size() == 1;
    if (!op.time && !passes_opaque_tensor_on) throw;
    return {.outputs = std::vector<TensorType>(unknown.outputs)};
  }
}

// A streaming kernel's time is its traffic, so that follows its outputs. A write into a table or a cache is partial.
void state_outputs(const Operator& op, const std::vector<TensorType>& stated, Inferred& inferred) {
  if (stated.empty()) return;
  if (op.kind == OpKind::send) throw ShapeError("delivers its inputs as they are, so it takes no 'outputs'");
  inferred.outputs = stated;
  auto* work = std::get_if<Work>(&inferred.sizes);
  if (!work || op.about().family != Family::streaming || op.kind == OpKind::scatter_add ||
      op.kind == OpKind::reshape_and_cache)
    return;
  work->write = {};
  for (const TensorType& output : stated) work->write += output.bytes();
}

}  // namespace

TensorId Graph::declare(std::string name, TensorType type, Storage storage) {
  buffers.push_back({std::move(name), type.bytes(), storage, type.elements()});
  tensors.push_back({std::move(type), static_cast<BufferId>(buffers.size() - 1)});
  return tensors.size() - 1;
}

TensorId Graph::alias(TensorId tensor, TensorType type) {
  tensors.push_back({std::move(type), tensors[tensor].buffer});
  return tensors.size() - 1;
}

Bytes Graph::distinct_bytes(std::vector<TensorId> touched) const {
  std::ranges::sort(touched, {}, [&](TensorId tensor) { return std::pair(tensors[tensor].buffer, tensor); });
  touched.erase(std::ranges::unique(touched).begin(), touched.end());
  Bytes total;
  for (auto next = touched.begin(); next != touched.end();) {
    const BufferId buffer = tensors[*next].buffer;
    Bytes sum;
    Bytes most = buffers[buffer].bytes;
    for (; next != touched.end() && tensors[*next].buffer == buffer; ++next) {
      sum += type(*next).bytes();
      most = std::max(most, type(*next).bytes());
    }
    total += std::min(sum, most);
  }
  return total;
}

std::vector<TensorId> Graph::add(Operator op, Attributes attributes) {
  const double ops_per_element = attributes.ops_per_element.value_or(op.about().ops_per_element);
  Operands operands{.attributes = std::move(attributes),
                    .in_place = op.in_place,
                    .input_bytes = distinct_bytes(op.inputs),
                    .ops_per_element = ops_per_element};
  operands.inputs.reserve(op.inputs.size());
  for (const TensorId input : op.inputs) operands.inputs.push_back(type(input));
  Inferred inferred = infer_or_leave_opaque(op, operands);
  state_outputs(op, operands.attributes.stated, inferred);

  // Where each input has its own output, that one overwrites it; else the first does.
  const std::size_t overwriter = inferred.outputs.size() == op.inputs.size() ? op.in_place.value_or(0) : 0;
  for (TensorType& output : inferred.outputs) {
    if (op.in_place && op.outputs.size() == overwriter) {
      const TensorId target = op.inputs[*op.in_place];
      // An operator with no shape rule of its own leaves the buffer as it was.
      const bool shapeless = output.opaque() || op.about().infer == infer::like_first_input;
      if (shapeless && operands.attributes.outputs.empty() && operands.attributes.stated.empty()) output = type(target);
      if (output.shape == type(target).shape) output.strides = type(target).strides;
      if (!type(target).opaque() && output.bytes() > type(target).bytes())
        throw ShapeError(fmt::format("cannot write its result of {} in place over {}", to_text(output.bytes()),
                                     to_text(type(target).bytes())));
      op.outputs.push_back(alias(target, std::move(output)));
    } else if (op.about().family == Family::view && !op.inputs.empty()) {
      op.outputs.push_back(alias(op.inputs[0], std::move(output)));
    } else {
      op.outputs.push_back(declare(op.name, std::move(output), Storage::activation));
    }
  }
  op.sizes = std::move(inferred.sizes);
  op.operand_traffic = {.read = operands.input_bytes, .write = distinct_bytes(op.outputs)};
  if (op.about().infer == infer::reduction) op.axes = std::move(operands.attributes.axes);
  return operators.emplace_back(std::move(op)).outputs;
}

}  // namespace streamsim
