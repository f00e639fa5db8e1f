#include "frontends/model/block_builder.h"

#include <algorithm>
#include <span>

#include "core/limits.h"

namespace streamsim {

double scale_bytes(const Precision& precision) {
  if (!is_narrow(precision.weights)) return 0;
  struct Scales {
    double bytes;
    std::int64_t usual_group;
  };
  const Scales scales = precision.weights == DType::fp4    ? Scales{1, 16}
                        : precision.weights == DType::int4 ? Scales{2.5, 128}
                                                           : Scales{4, 128 * 128};
  return scales.bytes / static_cast<double>(precision.scale_group > 0 ? precision.scale_group : scales.usual_group);
}

std::int64_t scale_group(const Precision& precision) {
  if (!is_narrow(precision.weights) || precision.scale_group == limits::size) return 0;
  if (precision.scale_group > 0) return precision.scale_group;
  return precision.weights == DType::fp4 ? 16 : precision.weights == DType::int4 ? 128 : 0;
}

BlockBuilder::BlockBuilder(const Setting& setting, const Submesh& submesh, const Batch& batch,
                           const std::vector<TensorType>& carried)
    : setting_(setting), submesh_(submesh), batch_(batch) {
  constexpr std::size_t usual_operators = 16;  // these are large, and slow to move
  graph_.operators.reserve(usual_operators);
  graph_.tensors.reserve(2 * usual_operators);
  for (const TensorType& each : carried)
    carried_.push_back(graph_.declare("carried" + std::to_string(carried_.size()), each, Storage::input));
}

// In decode, context parallelism shares out the cache, and every rank has all the new tokens.
std::int64_t BlockBuilder::tokens() const {
  return checked_product(batch_.sequences.count, ceil_div(batch_.sequences.q_len, decodes() ? 1 : parallel().cp));
}

TensorType BlockBuilder::activation(std::int64_t rows, std::int64_t width) const {
  return TensorType::dense({rows, width}, step().precision.base());
}

Precision BlockBuilder::precision(WeightKind kind) const {
  Precision chosen = step().precision;
  if (kind == WeightKind::base || (kind == WeightKind::linear && chosen.experts_only))
    chosen.weights = chosen.activations = chosen.base();
  return chosen;
}

TensorId BlockBuilder::declare(std::string name, Shape shape, DType dtype, Storage storage) {
  return graph_.declare(std::move(name), TensorType::dense(std::move(shape), dtype), storage);
}

TensorId BlockBuilder::weight(std::string name, Shape shape, WeightKind kind, BufferTag tag) {
  const TensorId tensor = declare(std::move(name), std::move(shape), precision(kind).weights, Storage::weight);
  graph_.buffers.back().bytes += Bytes{type(tensor).elements()}.scaled(scale_bytes(precision(kind)));
  graph_.buffers.back().tag = tag;
  return tensor;
}

// A training framework launches its kernels in the order of its pipeline schedule, which no policy may undo.
Tensors BlockBuilder::add(Operator op, Attributes attributes) {
  if (!op.about().communicates()) {
    op.placement = placements().on(submesh_);
    if (trains() && (op.about().role == Role::compute || op.about().role == Role::host))
      op.launch_order = LaunchOrder::holds;
  }
  return graph_.add(std::move(op), std::move(attributes));
}

TensorId BlockBuilder::apply(std::string name, OpKind kind, Tensors inputs, Attributes attributes) {
  return add({.name = std::move(name), .kind = kind, .inputs = std::move(inputs)}, std::move(attributes)).front();
}

TensorId BlockBuilder::tagged(Tag tag, const std::function<TensorId()>& write) {
  const std::size_t first = graph_.operators.size();
  const TensorId result = write();
  for (Operator& op : std::span(graph_.operators).subspan(first)) op.tags.add(tag);
  return result;
}

Tensors BlockBuilder::split(std::string name, TensorId input, Shape sizes) {
  return add({.name = std::move(name), .kind = OpKind::split, .inputs = {input}}, {.axes = std::move(sizes)});
}

TensorId BlockBuilder::view(std::string name, TensorId input, std::int64_t rows, std::int64_t width) {
  if (type(input).shape == Shape{rows, width}) return input;
  return apply(std::move(name), OpKind::reshape, {input},
               {.outputs = {TensorType::dense({rows, width}, type(input).dtype)}});
}

TensorId BlockBuilder::norm(const std::string& name, TensorId input, std::int64_t length) {
  if (model().layer_norm)
    return apply(name, OpKind::layer_norm, {input, weight(name, {length}), weight(name + "_bias", {length})});
  return apply(name, OpKind::rms_norm, {input, weight(name, {length})});
}

TensorId BlockBuilder::quantised(const std::string& name, TensorId input, WeightKind kind) {
  const DType wanted = precision(kind).activations;
  if (!is_narrow(wanted) || type(input).dtype == wanted) return input;
  if (!quantised_.contains(input))
    quantised_[input] = apply(name + "_quantise", OpKind::cast, {input}, {.dtype = wanted});
  return quantised_[input];
}

TensorId BlockBuilder::multiply(const std::string& name, Tensors inputs, std::int64_t batch, std::int64_t n,
                                WeightKind kind) {
  const Precision formats = precision(kind);
  inputs[0] = quantised(name, inputs[0], kind);
  const Matmul sizes{.batch = batch,
                     .m = rows(inputs[0]),
                     .n = n,
                     .k = width(inputs[0]) / batch,
                     .dtype = formats.activations,
                     .input_dtype = formats.activations,
                     .weight_dtype = formats.weights,
                     .scale_bytes = scale_bytes(formats),
                     .scale_group = scale_group(formats),
                     .cold = true};
  return apply(name, OpKind::matmul, std::move(inputs),
               {.sizes = sizes, .outputs = {activation(sizes.m, checked_product(batch, n))}});
}

TensorId BlockBuilder::linear(const std::string& name, TensorId input, std::int64_t columns, bool bias,
                              WeightKind kind) {
  Tensors inputs{input, weight(name, {width(input), columns}, kind)};
  if (bias) inputs.push_back(weight(name + "_bias", {columns}));
  return multiply(name, std::move(inputs), 1, columns, kind);
}

TensorId BlockBuilder::collective(std::string name, OpKind kind, TensorId input, const Group& group,
                                  std::int64_t rows) {
  if (group.size == 1) return input;
  const TensorType result = TensorType::dense({rows, width(input)}, type(input).dtype);
  const Bytes bytes = kind == OpKind::all_gather ? result.bytes() : type(input).bytes();
  return add({.name = std::move(name),
              .kind = kind,
              .inputs = {input},
              .placement = placements().in_groups(submesh_, group.size, group.stride),
              .channel = group.channel},
             {.sizes = Transfer{bytes, kind == OpKind::all_reduce ? step().software.all_reduce : Backend::nccl},
              .outputs = {result}})
      .front();
}

Graph BlockBuilder::finish(Tensors outputs) && {
  graph_.outputs = std::move(outputs);
  return std::move(graph_);
}

}  // namespace streamsim
