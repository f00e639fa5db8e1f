#include "frontends/model/block_builder.h"

#include <algorithm>
#include <span>

namespace streamsim {

BlockBuilder::BlockBuilder(const Setting& setting, const Submesh& submesh, const Batch& batch,
                           const std::vector<TensorType>& carried, const Layer* layer)
    : setting_(setting), layer_(layer), submesh_(submesh), batch_(batch) {
  constexpr std::size_t usual_operators = 16;  // these are large, and slow to move
  graph_.operators.reserve(usual_operators);
  graph_.tensors.reserve(2 * usual_operators);
  for (const TensorType& each : carried)
    carried_.push_back(graph_.declare("carried" + std::to_string(carried_.size()), each, Storage::input));
}

// In decode, context parallelism shares out the cache, and every rank has all the new tokens.
std::int64_t BlockBuilder::tokens() const {
  return checked_product(batch_.sequences.count, ceil_div(batch_.sequences.q_len, decodes() ? 1 : parallel().cp)) +
         batch_.decodes.count * batch_.decodes.q_len;
}

TensorType BlockBuilder::activation(std::int64_t rows, std::int64_t width) const {
  return TensorType::dense({rows, width}, step().precision.base());
}

TensorId BlockBuilder::declare(std::string name, Shape shape, DType dtype, Storage storage) {
  return graph_.declare(std::move(name), TensorType::dense(std::move(shape), dtype), storage);
}

TensorId BlockBuilder::weight(std::string name, Shape shape, const Format& format, BufferTag tag) {
  const double scales = is_narrow(format.weights) ? format.scale_bytes_for_a_weight(shape[shape.size() - 2]) : 0;
  const TensorId tensor = declare(std::move(name), std::move(shape), format.weights, Storage::weight);
  pad_last_weight(Bytes{type(tensor).elements()}.scaled(scales));
  graph_.buffers.back().tag = tag;
  return tensor;
}

// A training framework launches its kernels in the order of its pipeline schedule, which no policy may undo.
Tensors BlockBuilder::add(Operator op, Attributes attributes) {
  if (is_in_the_decodes_) op.name.insert(0, "decode_");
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

TensorId BlockBuilder::for_each_phase(const Tensors& inputs, const std::function<TensorId(const Tensors&)>& write) {
  if (batch_.decodes.count == 0) return write(inputs);
  const Batch whole = batch_;
  Tensors results;
  for (const Sequences& sequences : {whole.sequences, whole.decodes}) {
    batch_ = {sequences};
    is_in_the_decodes_ = !results.empty();
    Tensors own;
    for (const TensorId input : inputs)
      own.push_back(view("rows" + std::to_string(own.size()), input, tokens(), width(input)));
    results.push_back(write(own));
  }
  batch_ = whole;
  is_in_the_decodes_ = false;
  return apply("all_rows", OpKind::reshape, results, {.outputs = {activation(tokens(), width(results.front()))}});
}

TensorId BlockBuilder::tagged(Tag tag, const std::function<TensorId()>& write) {
  const std::size_t first = graph_.operators.size();
  const TensorId result = write();
  for (Operator& op : std::span(graph_.operators).subspan(first)) op.tags.add(tag);
  return result;
}

void BlockBuilder::recompute_from(std::size_t first, LayerPart part) {
  if (!recomputes(part)) return;
  for (Operator& op : std::span(graph_.operators).subspan(first)) {
    op.recomputed = true;
    recomputed_.insert(op.outputs.begin(), op.outputs.end());
  }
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
  if (model().bias_free_norms) return apply(name, OpKind::layer_norm, {input, weight(name, {length})});
  if (model().layer_norm)
    return apply(name, OpKind::layer_norm, {input, weight(name, {length}), weight(name + "_bias", {length})});
  return apply(name, OpKind::rms_norm, {input, weight(name, {length})});
}

TensorId BlockBuilder::quantised(const std::string& name, TensorId input, const Format& format) {
  const DType wanted = format.activations;
  if (!is_narrow(wanted) || type(input).dtype == wanted) return input;
  const auto [entry, is_new] = quantised_.try_emplace({input, wanted});
  if (!is_new) return entry->second;
  entry->second = apply(name + "_quantise", OpKind::cast, {input}, {.dtype = wanted});
  last_operator().recomputed = recomputed_.contains(input);
  return entry->second;
}

TensorId BlockBuilder::quantised_for(const std::string& name, TensorId input, std::initializer_list<Module> modules) {
  std::optional<Format> common;
  for (const Module module : modules) {
    if (!layer().has(module)) continue;
    if (common && common->activations != format(module).activations) return input;
    common = format(module);
  }
  return common ? quantised(name, input, *common) : input;
}

TensorId BlockBuilder::multiply(const std::string& name, Tensors inputs, std::int64_t batch, std::int64_t n,
                                const Format& format) {
  inputs[0] = quantised(name, inputs[0], format);
  const std::int64_t depth = width(inputs[0]) / batch;
  const Matmul sizes{.batch = batch,
                     .m = rows(inputs[0]),
                     .n = n,
                     .k = depth,
                     .dtype = format.activations,
                     .input_dtype = format.activations,
                     .weight_dtype = format.weights,
                     .scale_bytes = format.scale_bytes_for_a_weight(depth),
                     .scale_group = format.kernel_scale_group(),
                     .cold = true};
  return apply(name, OpKind::matmul, std::move(inputs),
               {.sizes = sizes, .outputs = {activation(sizes.m, checked_product(batch, n))}});
}

TensorId BlockBuilder::linear(const std::string& name, TensorId input, std::int64_t columns, const Format& format,
                              bool bias) {
  Tensors inputs{input, weight(name, {width(input), columns}, format)};
  if (bias) inputs.push_back(weight(name + "_bias", {columns}));
  return multiply(name, std::move(inputs), 1, columns, format);
}

Tensors BlockBuilder::linears(const std::string& name, const std::string& split_name, TensorId input,
                              const std::vector<Part>& parts, bool bias) {
  const Format first = format(parts.front().module);
  if (std::ranges::any_of(parts, [&](const Part& part) { return format(part.module) != first; })) {
    Tensors results;
    for (const auto [module, columns] : parts)
      results.push_back(linear(name + std::to_string(results.size()), input, columns, format(module), bias));
    return results;
  }
  Shape widths;
  std::int64_t columns = 0;
  for (const Part& part : parts) columns = checked_sum(columns, widths.emplace_back(part.columns));
  return split(split_name, linear(name, input, columns, first, bias), std::move(widths));
}

TensorId BlockBuilder::streamed(std::string name, Tensors inputs, const TensorType& result, double ops_for_an_element) {
  Work work{.read = graph_.distinct_bytes(inputs), .write = result.bytes()};
  work.vector_ops[DType::fp32] = ops_for_an_element * static_cast<double>(type(inputs.front()).elements());
  return apply(std::move(name), OpKind::custom, std::move(inputs), {.sizes = work, .outputs = {result}});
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
