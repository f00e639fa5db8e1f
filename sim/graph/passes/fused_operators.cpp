#include "graph/passes/fused_operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.h"

namespace streamsim {
namespace {

void add_once(std::vector<TensorId>& tensors, TensorId tensor) {
  if (std::ranges::find(tensors, tensor) == tensors.end()) tensors.push_back(tensor);
}

std::string joined_name(const Words& names) {
  constexpr std::size_t most_spelled = 4;
  return names.size() <= most_spelled ? join(names, "+")
                                      : fmt::format("{}+{}_more+{}", names.front(), names.size() - 2, names.back());
}

class Writer {
 public:
  Writer(Graph& graph, const KernelOrder& order, const KernelBodies& bodies, const std::vector<bool>& transparent)
      : graph_(graph),
        order_(order),
        bodies_(bodies),
        transparent_(transparent),
        private_to_(graph.buffers.size(), KernelOrder::nothing),
        ends_with_(graph.operators.size()) {}

  std::vector<Operator> run(const std::vector<TensorId>& kept) && {
    find_private_buffers(kept);
    for (const Operator& op : graph_.operators)
      if (op.name.find('+') != std::string::npos) names_with_a_plus_.insert(op.name);
    std::vector<Operator> operators;
    for (const OpIndex kernel : order_.kernels()) {
      const bool alone = order_.members(kernel).size() == 1;
      if (transparent_[kernel] && is_private(graph_.operators[kernel].outputs[0])) continue;
      Operator& op = operators.emplace_back(alone ? std::move(graph_.operators[kernel]) : combined(kernel));
      for (TensorId& earlier : op.after)
        if (is_private(earlier)) earlier = ends_with_[private_to_[buffer_of(earlier)]];
    }
    return operators;
  }

 private:
  BufferId buffer_of(TensorId tensor) const { return graph_.tensors[tensor].buffer; }
  bool is_private(TensorId tensor) const { return private_to_[buffer_of(tensor)] != KernelOrder::nothing; }

  bool made_in(TensorId tensor, OpIndex kernel) const {
    return order_.source_of(tensor) != KernelOrder::nothing && order_.kernel_of(order_.source_of(tensor)) == kernel;
  }

  // Those that one kernel makes and uses up, so that they never reach memory.
  void find_private_buffers(const std::vector<TensorId>& kept) {
    std::vector<bool> escapes(graph_.buffers.size());
    for (const TensorId tensor : kept) escapes[buffer_of(tensor)] = true;
    for (OpIndex op = 0; op < graph_.operators.size(); ++op) {
      if (transparent_[op]) continue;
      for (const TensorId input : graph_.operators[op].inputs) {
        if (!made_in(input, order_.kernel_of(op))) escapes[buffer_of(input)] = true;
        private_to_[buffer_of(input)] = order_.kernel_of(op);
      }
      // A value that nothing reads is still written.
      for (const TensorId output : graph_.operators[op].outputs) private_to_[buffer_of(output)] = KernelOrder::nothing;
    }
    for (BufferId buffer = 0; buffer < escapes.size(); ++buffer)
      if (escapes[buffer]) private_to_[buffer] = KernelOrder::nothing;
  }

  // The members' own work, less the traffic that being one kernel spares.
  Work work_of(OpIndex kernel) const {
    Work total;
    std::vector<TensorId> reads;
    std::vector<TensorId> writes;
    std::set<BufferId> written;
    for (const OpIndex member : order_.members(kernel)) {
      total += std::get<Work>(graph_.operators[member].sizes);
      std::vector<TensorId> own_reads;
      std::vector<TensorId> own_writes;
      for (const Access& access : bodies_.accesses_of(member))
        if (!access.indexed) (access.writes ? own_writes : own_reads).push_back(access.tensor);
      total.read -= graph_.distinct_bytes(own_reads);
      total.write -= graph_.distinct_bytes(own_writes);
      for (const TensorId tensor : own_reads)
        if (!written.contains(buffer_of(tensor))) add_elements(reads, tensor);
      for (const TensorId tensor : own_writes) {
        written.insert(buffer_of(tensor));
        if (!is_private(tensor)) add_elements(writes, tensor);
      }
    }
    total.read = std::max(Bytes{}, total.read + graph_.distinct_bytes(reads));
    total.write = std::max(Bytes{}, total.write + graph_.distinct_bytes(writes));
    return total;
  }

  void add_elements(std::vector<TensorId>& tensors, TensorId tensor) const {
    const auto slice = [&](TensorId each) { return bodies_.slice_of(each); };
    if (std::ranges::find(tensors, slice(tensor), slice) == tensors.end()) tensors.push_back(tensor);
  }

  Operator combined(OpIndex kernel) {
    const Operator& first = graph_.operators[order_.members(kernel).front()];
    const Work work = work_of(kernel);
    Operator op{.kind = OpKind::fusion, .placement = first.placement, .origin = first.origin, .tags = first.tags};
    Fused fused{.bytes_saved = Bytes{} - work.traffic(), .reorders = bodies_.of(kernel).reorders};
    for (const OpIndex index : order_.members(kernel)) {
      const Operator& member = graph_.operators[index];
      fused.members.push_back(member.name);
      fused.bytes_saved += std::get<Work>(member.sizes).traffic();
      op.launch_order = std::max(op.launch_order, member.launch_order);
      for (const TensorId input : member.inputs)
        if (!made_in(input, kernel)) add_once(op.inputs, input);
      for (const TensorId earlier : member.after)
        if (!made_in(earlier, kernel)) add_once(op.after, earlier);
      std::ranges::copy_if(member.outputs, std::back_inserter(op.outputs),
                           [&](TensorId output) { return !is_private(output); });
    }
    const auto buffer = [&](TensorId tensor) { return buffer_of(tensor); };
    if (const auto overwritten = std::ranges::find_first_of(op.inputs, op.outputs, {}, buffer, buffer);
        overwritten != op.inputs.end())
      op.in_place = overwritten - op.inputs.begin();
    op.name = joined_name(fused.members);
    while (!names_with_a_plus_.insert(op.name).second) op.name += '+';
    op.sizes = op.operand_traffic = work;
    op.fused = std::make_shared<const Fused>(std::move(fused));
    ends_with_[kernel] = op.outputs.back();
    return op;
  }

  Graph& graph_;
  const KernelOrder& order_;
  const KernelBodies& bodies_;
  const std::vector<bool>& transparent_;
  std::vector<OpIndex> private_to_;  // by buffer
  std::vector<TensorId> ends_with_;  // by kernel: an output to wait for
  std::set<std::string> names_with_a_plus_;
};

}  // namespace

std::vector<Operator> fused_operators(Graph& graph, const KernelOrder& order, const KernelBodies& bodies,
                                      const std::vector<bool>& transparent, const std::vector<TensorId>& kept) {
  return Writer(graph, order, bodies, transparent).run(kept);
}

}  // namespace streamsim
