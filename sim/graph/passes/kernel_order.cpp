#include "graph/passes/kernel_order.h"

#include <algorithm>
#include <map>
#include <utility>

namespace streamsim {

KernelOrder::KernelOrder(const Graph& graph, std::vector<bool> transparent)
    : graph_(graph),
      transparent_(std::move(transparent)),
      source_(graph.tensors.size(), nothing),
      successors_(graph.operators.size()) {
  std::vector<OpIndex> producer(graph.tensors.size(), nothing);
  for (OpIndex index = 0; index < graph.operators.size(); ++index) {
    const Operator& op = graph.operators[index];
    for (const std::vector<TensorId>* tensors : {&op.inputs, &op.after})
      for (const TensorId tensor : *tensors)
        if (producer[tensor] != nothing) successors_[producer[tensor]].push_back(index);
    for (const TensorId output : op.outputs) {
      producer[output] = index;
      source_[output] = transparent_[index] ? source_[op.inputs[0]] : index;
    }
    members_.push_back({index});
    kernel_.push_back(index);
    slot_of_.push_back(index);
  }
  slots_ = kernel_;
  order_around_overwrites();
}

// The task graph derives these edges from the written order, so that order must outlast the joins.
void KernelOrder::order_around_overwrites() {
  struct History {
    OpIndex writer = nothing;
    std::vector<OpIndex> readers;
  };
  std::map<BufferId, History> histories;
  for (const Operator& op : graph_.operators)
    if (op.in_place) histories.try_emplace(graph_.tensors[op.inputs[*op.in_place]].buffer);
  for (OpIndex index = 0; index < graph_.operators.size() && !histories.empty(); ++index) {
    const Operator& op = graph_.operators[index];
    for (std::size_t input = 0; input < op.inputs.size() && !transparent_[index]; ++input) {
      const auto found = histories.find(graph_.tensors[op.inputs[input]].buffer);
      if (found == histories.end()) continue;
      History& history = found->second;
      if (history.writer != nothing) successors_[history.writer].push_back(index);
      history.readers.push_back(index);
      if (op.in_place != input) continue;
      for (const OpIndex reader : std::exchange(history.readers, {})) successors_[reader].push_back(index);
      history.writer = index;
    }
  }
}

std::size_t KernelOrder::distance(OpIndex a, OpIndex b) const {
  return std::max(slot_of_[a], slot_of_[b]) - std::min(slot_of_[a], slot_of_[b]);
}

std::vector<OpIndex> KernelOrder::kernels() const {
  std::vector<OpIndex> kernels = slots_;
  std::erase(kernels, nothing);
  return kernels;
}

bool KernelOrder::is_view_of(OpIndex op, OpIndex kernel) const {
  const OpIndex source = transparent_[op] ? source_[graph_.operators[op].inputs[0]] : nothing;
  return source != nothing && kernel_[source] == kernel;
}

// Of the kernels between the two, those that descend from the earlier go after the joined one, and the rest before it.
bool KernelOrder::join(OpIndex a, OpIndex b) {
  const std::size_t first = std::min(slot_of_[a], slot_of_[b]);
  const std::size_t last = std::max(slot_of_[a], slot_of_[b]);
  std::vector<bool> descends(last - first + 1);
  descends[0] = true;
  std::vector<OpIndex> before;
  std::vector<OpIndex> after;
  for (std::size_t slot = first; slot < last; ++slot) {
    const OpIndex kernel = slots_[slot];
    if (kernel == nothing) continue;
    if (slot > first) (descends[slot - first] ? after : before).push_back(kernel);
    if (!descends[slot - first]) continue;
    for (const OpIndex member : members_[kernel]) {
      for (const OpIndex successor : successors_[member]) {
        const std::size_t reached = slot_of_[kernel_[successor]];
        if (reached == last && slot > first && !is_view_of(kernel, slots_[first])) return false;
        if (reached > slot && reached < last) descends[reached - first] = true;
      }
    }
  }

  for (const OpIndex member : members_[b]) kernel_[member] = a;
  const auto joined = members_[a].insert(members_[a].end(), members_[b].begin(), members_[b].end());
  std::ranges::inplace_merge(members_[a], joined);
  members_[b].clear();

  before.push_back(a);
  before.insert(before.end(), after.begin(), after.end());
  std::fill(&slots_[first], &slots_[last], nothing);
  std::size_t slot = last + 1 - before.size();
  for (const OpIndex kernel : before) slots_[slot_of_[kernel] = slot++] = kernel;
  return true;
}

}  // namespace streamsim
