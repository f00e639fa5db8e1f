#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"
#include "spec/model_step.h"

namespace streamsim {

// The placements of a model's operators.
constexpr PlacementId every_rank = 0;
constexpr PlacementId tensor_groups = 1;

// What one call of a block works on: a replica's batch, or a part of it.
struct Batch {
  Sequences sequences;
  bool ends_sequences = true;  // else a later part has their last tokens

  std::int64_t tokens() const { return checked_product(sequences.count, sequences.q_len); }
};

// Writes one block of a model as one rank sees it.
class BlockBuilder {
 public:
  BlockBuilder(const ModelStep& step, Batch batch) : step_(step), batch_(batch) {}

  const ModelStep& step() const { return step_; }
  const ModelSpec& model() const { return step_.model; }
  const Batch& batch() const { return batch_; }
  std::int64_t width(TensorId tensor) const { return graph_.type(tensor).shape.back(); }

  TensorId input(std::string name, Shape shape, DType dtype);
  TensorId weight(std::string name, Shape shape);
  TensorId cache(Shape shape);

  std::vector<TensorId> add(Operator op, Attributes attributes = {}) {
    return graph_.add(std::move(op), std::move(attributes));
  }
  TensorId apply(std::string name, OpKind kind, std::vector<TensorId> inputs, Attributes attributes = {});
  TensorId linear(const std::string& name, TensorId input, std::int64_t columns, bool bias);
  TensorId norm(const std::string& name, TensorId input, std::int64_t length);
  std::vector<TensorId> split(std::string name, TensorId input, Shape sizes);
  TensorId across_tensor_group(std::string name, OpKind kind, TensorId input);  // nothing where tp is 1

  Graph finish(std::vector<TensorId> outputs) &&;

 private:
  const ModelStep& step_;
  Batch batch_;
  Graph graph_;
};

}  // namespace streamsim
