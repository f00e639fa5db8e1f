#include "graph/passes/loop_nest.h"

#include <algorithm>
#include <utility>

namespace streamsim {
namespace {

template <class Item>
std::vector<Item> picked(const std::vector<Item>& items, const Permutation& order) {
  std::vector<Item> result;
  result.reserve(order.size());
  for (const std::size_t place : order) result.push_back(items[place]);
  return result;
}

// Writes the accesses of one nest, whose loops start as the axes of `shape`.
class NestBuilder {
 public:
  NestBuilder(const Graph& graph, const Shape& shape) : graph_(graph), nest_{.loops = shape}, folded_(shape.size()) {}

  void fold(std::size_t axis) { folded_[axis] = true; }

  void indexed(TensorId tensor, bool writes) { add(tensor, writes).indexed = true; }

  // The tensor's axes lie along the loops from `first` on. A shorter axis repeats.
  void along(TensorId tensor, bool writes, std::size_t first) {
    const TensorType& type = graph_.type(tensor);
    Terms& terms = add(tensor, writes).terms = still();
    for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
      Term& term = terms[first + axis];
      const std::int64_t period = type.stored_length(axis);
      if (period > 1) term = {term.steps, type.strides[axis], period < term.steps ? period : 0};
    }
  }

  void elementwise(TensorId tensor, bool writes) {
    const TensorType& type = graph_.type(tensor);
    const auto repeats_in = [](std::int64_t length, std::int64_t steps) { return steps % length == 0; };
    const bool reshaped = type.elements() == element_count(nest_.loops) && type.shape != nest_.loops;
    if (reshaped && type.strides == row_major_strides(type.shape) && type.moduli.empty())
      dense(tensor, writes, std::vector<bool>(folded_.size()));
    else if (type.shape.size() <= nest_.loops.size() &&
             std::equal(type.shape.rbegin(), type.shape.rend(), nest_.loops.rbegin(), repeats_in))
      along(tensor, writes, nest_.loops.size() - type.shape.size());
    else
      indexed(tensor, writes);
  }

  void write_results(TensorId tensor) { dense(tensor, true, folded_); }

  LoopNest finish(std::int64_t reduced = 0) && {
    Permutation order;
    for (std::size_t loop = 0; loop < nest_.loops.size(); ++loop) {
      if (nest_.loops[loop] == 1) continue;
      order.push_back(loop);
      for (auto at = order.end() - 1; at != order.begin() && belongs_outside(*at, at[-1]); --at)
        std::iter_swap(at, at - 1);
    }
    nest_.permute(order);
    nest_.reduced = reduced;
    return std::move(nest_);
  }

 private:
  Access& add(TensorId tensor, bool writes) {
    return nest_.accesses.emplace_back(Access{tensor, graph_.tensors[tensor].buffer, writes});
  }

  Terms still() const {
    Terms terms;
    for (const std::int64_t steps : nest_.loops) terms.push_back({steps});
    return terms;
  }

  void dense(TensorId tensor, bool writes, const std::vector<bool>& skipped) {
    Terms& terms = add(tensor, writes).terms = still();
    std::int64_t stride = 1;
    for (std::size_t loop = terms.size(); loop-- > 0;)
      if (!skipped[loop]) terms[loop].stride = std::exchange(stride, stride * terms[loop].steps);
  }

  // Reduced loops are innermost. Among the others, each access votes for its smaller stride to be inner.
  bool belongs_outside(std::size_t loop, std::size_t other) const {
    if (folded_[loop] != folded_[other]) return folded_[other];
    int votes = 0;
    for (const Access& access : nest_.accesses) {
      if (access.indexed) continue;
      const std::int64_t mine = access.terms[loop].stride;
      const std::int64_t theirs = access.terms[other].stride;
      if (mine != 0 && theirs != 0 && mine != theirs) votes += mine > theirs ? 1 : -1;
    }
    return votes > 0;
  }

  const Graph& graph_;
  LoopNest nest_;
  std::vector<bool> folded_;
};

NestBuilder over_output(const Operator& op, const Graph& graph) {
  NestBuilder nest(graph, graph.type(op.outputs[0]).shape);
  for (const TensorId input : op.inputs) nest.elementwise(input, false);
  for (const TensorId output : op.outputs) nest.elementwise(output, true);
  return nest;
}

// A weight shorter than the row normalises each head apart.
LoopNest normalisation(const Operator& op, const Graph& graph) {
  const Shape& shape = graph.type(op.outputs[0]).shape;
  const std::int64_t weights = graph.type(op.inputs.back()).elements();
  NestBuilder nest = over_output(op, graph);
  nest.fold(shape.size() - 1);
  return std::move(nest).finish(weights > 1 && shape.back() % weights == 0 ? weights : shape.back());
}

LoopNest reduction(const Operator& op, const Graph& graph) {
  const TensorType& input = graph.type(op.inputs[0]);
  NestBuilder nest(graph, input.shape);
  const auto rank = std::ssize(input.shape);
  for (std::int64_t axis = 0; axis < rank; ++axis)
    if (op.axes.empty() || std::ranges::count(op.axes, axis) + std::ranges::count(op.axes, axis - rank) > 0)
      nest.fold(axis);
  nest.elementwise(op.inputs[0], false);
  nest.write_results(op.outputs[0]);
  return std::move(nest).finish(input.elements() / graph.type(op.outputs[0]).elements());
}

// Rows go between a table and the places that the indices name. A model's own gathers may leave the indices out.
LoopNest lookup(const Operator& op, const Graph& graph) {
  const bool scatters = op.kind == OpKind::scatter_add;
  const TensorId rows = scatters ? op.inputs[1] : op.outputs[0];
  const Shape& shape = graph.type(rows).shape;
  const bool table_first = !scatters && (op.inputs.size() == 1 || infer::table_comes_first(graph.type(op.inputs[1])));
  const TensorId table = table_first ? op.inputs.front() : op.inputs.back();
  NestBuilder nest(graph, shape);
  for (const TensorId input : op.inputs) {
    if (input != table && graph.type(input).shape == Shape(shape.begin(), shape.end() - 1))
      nest.along(input, false, 0);
    else if (input != rows)
      nest.indexed(input, false);
  }
  nest.elementwise(rows, !scatters);
  if (scatters) nest.indexed(op.outputs[0], true);
  return std::move(nest).finish();
}

std::vector<LoopNest> one_for_each_input(const Operator& op, const Graph& graph) {
  const bool pairs = op.kind == OpKind::rope && op.inputs.size() == op.outputs.size();
  std::vector<LoopNest> nests;
  for (std::size_t input = 0; input < op.inputs.size(); ++input) {
    if (op.kind == OpKind::reshape_and_cache && op.in_place == input) continue;
    NestBuilder nest(graph, graph.type(op.inputs[input]).shape);
    nest.elementwise(op.inputs[input], false);
    if (pairs)
      nest.elementwise(op.outputs[input], true);
    else
      for (const TensorId output : op.outputs) nest.indexed(output, true);
    nests.push_back(std::move(nest).finish());
  }
  return nests;
}

}  // namespace

void LoopNest::permute(const Permutation& order) {
  loops = picked(loops, order);
  for (Access& access : accesses)
    if (!access.indexed) access.terms = picked(access.terms, order);
}

std::vector<LoopNest> loop_nests(const Operator& op, const Graph& graph) {
  const auto opaque = [&](TensorId tensor) { return graph.type(tensor).opaque(); };
  if (op.about().family != Family::streaming || op.about().role != Role::compute || op.kernels > 1 ||
      (op.inputs.empty() && op.kind != OpKind::pointwise) || std::ranges::any_of(op.inputs, opaque) ||
      std::ranges::any_of(op.outputs, opaque))
    return {};
  switch (op.kind) {
    case OpKind::rms_norm:
    case OpKind::layer_norm:
    case OpKind::softmax: return {normalisation(op, graph)};
    case OpKind::sum:
    case OpKind::mean:
    case OpKind::max: return {reduction(op, graph)};
    case OpKind::embedding:
    case OpKind::scatter_add: return {lookup(op, graph)};
    case OpKind::rope:
    case OpKind::concat:
    case OpKind::reshape_and_cache: return one_for_each_input(op, graph);
    default: return {over_output(op, graph).finish()};
  }
}

}  // namespace streamsim
