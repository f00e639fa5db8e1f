#pragma once

// The vocabulary that layers are written in: linear layers, norms, collectives and weights, each with the formats and
// the placement that the step gives it. It states work, and never speed.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cost/host.h"
#include "frontends/model/parallel/placements.h"
#include "graph/graph.h"

namespace streamsim {

// What one call of a block works on: a replica's batch, or a part of it.
struct Batch {
  Sequences sequences;
  bool ends_sequences = true;  // else a later part has their last tokens

  Sequences decodes{.count = 0};  // beside the prompts, in a server's mixed step
};

// `size` ranks that lie `stride` apart.
struct Group {
  int size = 1;
  int stride = 1;
  Channel channel = Channel::tensor;
};

// Writes one block of a model as one rank sees it. Activations are [rows, width], with a row for each token.
class BlockBuilder {
 public:
  struct Setting {
    const ModelStep& step;
    const Device& device;
    const HostModel& host;
    Placements& placements;
  };

  // One part of a linear layer that stacks run as one product, such as the keys beside the queries.
  struct Part {
    Module module;
    std::int64_t columns;
  };

  // The block's first tensors are the `carried` ones, which the block before it hands on.
  BlockBuilder(const Setting& setting, const Submesh& submesh, const Batch& batch,
               const std::vector<TensorType>& carried, const Layer* layer = nullptr);

  const ModelStep& step() const { return setting_.step; }
  const ModelSpec& model() const { return step().model; }
  bool is_in_a_layer() const { return layer_ != nullptr; }
  const Layer& layer() const { return *layer_; }
  const ParallelSpec& parallel() const { return step().parallel; }
  const Device& device() const { return setting_.device; }
  const HostModel& host() const { return setting_.host; }
  Placements& placements() const { return setting_.placements; }
  const Submesh& submesh() const { return submesh_; }
  const Batch& batch() const { return batch_; }
  const Tensors& carried() const { return carried_; }
  bool decodes() const { return step().workload.phase == Phase::decode || is_in_the_decodes_; }

  bool trains() const { return step().workload.phase == Phase::train; }

  bool recomputes(LayerPart part) const { return step().workload.recomputes(part); }
  std::int64_t tokens() const;  // of a tensor-parallel group
  const TensorType& type(TensorId tensor) const { return graph_.type(tensor); }
  std::int64_t rows(TensorId tensor) const { return type(tensor).shape.front(); }
  std::int64_t width(TensorId tensor) const { return type(tensor).shape.back(); }
  TensorType activation(std::int64_t rows, std::int64_t width) const;
  Format wide() const { return step().precision.wide(); }
  Format format(Module module) const { return layer().format_of(module, step().precision); }

  TensorId declare(std::string name, Shape shape, DType dtype, Storage storage);
  TensorId weight(std::string name, Shape shape) { return weight(std::move(name), std::move(shape), wide()); }
  // `shape` ends in the depth and the columns of a product.
  TensorId weight(std::string name, Shape shape, const Format& format, BufferTag tag = BufferTag::none);
  void pad_last_weight(Bytes bytes) { graph_.buffers.back().bytes += bytes; }

  Tensors add(Operator op, Attributes attributes = {});  // on the submesh, unless the operator communicates
  TensorId apply(std::string name, OpKind kind, Tensors inputs, Attributes attributes = {});
  Tensors split(std::string name, TensorId input, Shape sizes);
  TensorId view(std::string name, TensorId input, std::int64_t rows, std::int64_t width);
  TensorId norm(const std::string& name, TensorId input, std::int64_t length);
  // Once for each input, if at all.
  TensorId quantised(const std::string& name, TensorId input, const Format& format);
  // Only where all of these modules that the layer has take the same format.
  TensorId quantised_for(const std::string& name, TensorId input, std::initializer_list<Module> modules);
  TensorId linear(const std::string& name, TensorId input, std::int64_t columns, const Format& format,
                  bool bias = false);
  // One product and a split named `split_name`, or one product for each part where their formats differ.
  Tensors linears(const std::string& name, const std::string& split_name, TensorId input,
                  const std::vector<Part>& parts, bool bias = false);
  // `batch` products side by side, each of a slice of the input's width with its own k x n of the weight.
  TensorId multiply(const std::string& name, Tensors inputs, std::int64_t batch, std::int64_t n, const Format& format);
  // A kernel that reads its inputs once, and does a few vector operations for each element of the first.
  TensorId streamed(std::string name, Tensors inputs, const TensorType& result, double ops_for_an_element);
  // Nothing in a group of one. The result has `rows` rows.
  TensorId collective(std::string name, OpKind kind, TensorId input, const Group& group, std::int64_t rows);

  // For what a mixer does to each sequence. In a mixed step, `write` is called for the prompts and then for the
  // decodes, each with its own rows of the inputs and as if it were the whole batch. Returns the rows of both.
  TensorId for_each_phase(const Tensors& inputs, const std::function<TensorId(const Tensors&)>& write);

  // Tags every operator that `write` adds, and returns its result.
  TensorId tagged(Tag tag, const std::function<TensorId()>& write);

  // If the step recomputes `part`, that is the operators from `first` on, and any narrow copies of their results.
  void recompute_from(std::size_t first, LayerPart part);
  std::size_t operator_count() const { return graph_.operators.size(); }
  Operator& last_operator() { return graph_.operators.back(); }

  Graph finish(Tensors outputs) &&;

 private:
  Setting setting_;
  const Layer* layer_;
  Submesh submesh_;
  Batch batch_;
  bool is_in_the_decodes_ = false;
  Graph graph_;
  Tensors carried_;
  std::map<std::pair<TensorId, DType>, TensorId> quantised_;
  std::set<TensorId> recomputed_;
};

}  // namespace streamsim
