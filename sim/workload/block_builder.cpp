#include "workload/block_builder.h"

namespace streamsim {

TensorId BlockBuilder::input(std::string name, Shape shape, DType dtype) {
  return graph_.declare(std::move(name), TensorType::dense(std::move(shape), dtype), Storage::input);
}

TensorId BlockBuilder::weight(std::string name, Shape shape) {
  return graph_.declare(std::move(name), TensorType::dense(std::move(shape), step_.precision), Storage::weight);
}

TensorId BlockBuilder::cache(Shape shape) {
  return graph_.declare("cache", TensorType::dense(std::move(shape), step_.precision), Storage::kv_cache);
}

TensorId BlockBuilder::apply(std::string name, OpKind kind, std::vector<TensorId> inputs, Attributes attributes) {
  return add({.name = std::move(name), .kind = kind, .inputs = std::move(inputs)}, std::move(attributes)).front();
}

TensorId BlockBuilder::linear(const std::string& name, TensorId input, std::int64_t columns, bool bias) {
  std::vector inputs{input, weight(name, {width(input), columns})};
  if (bias) inputs.push_back(weight(name + "_bias", {columns}));
  return apply(name, OpKind::matmul, std::move(inputs));
}

TensorId BlockBuilder::norm(const std::string& name, TensorId input, std::int64_t length) {
  return apply(name, OpKind::rms_norm, {input, weight(name, {length})});
}

std::vector<TensorId> BlockBuilder::split(std::string name, TensorId input, Shape sizes) {
  return add({.name = std::move(name), .kind = OpKind::split, .inputs = {input}}, {.axes = std::move(sizes)});
}

TensorId BlockBuilder::across_tensor_group(std::string name, OpKind kind, TensorId input) {
  if (step_.parallel.tp == 1) return input;
  return add({.name = std::move(name), .kind = kind, .inputs = {input}, .placement = tensor_groups},
             {.group_size = step_.parallel.tp})
      .front();
}

Graph BlockBuilder::finish(std::vector<TensorId> outputs) && {
  graph_.outputs = std::move(outputs);
  return std::move(graph_);
}

}  // namespace streamsim
