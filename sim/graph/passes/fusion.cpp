#include "graph/passes/fusion.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "graph/passes/fused_operators.h"

namespace streamsim {
namespace {

// These keep the pass linear in the size of a block.
constexpr std::size_t siblings_tried = 16;  // the latest earlier readers of a buffer
constexpr std::size_t most_members = 256;
constexpr std::size_t farthest = 4096;

struct Pair {
  OpIndex first;
  OpIndex second;
  bool siblings;
  Bytes bytes;
};

class Fuser {
 public:
  Fuser(Graph& graph, const std::vector<Placement>& placements, std::vector<bool> free)
      : graph_(graph),
        placements_(placements),
        free_(std::move(free)),
        transparent_(transparent_views()),
        order_(graph, transparent_),
        bodies_(graph, free_),
        pairs_(pairs_with_a_common_buffer()) {}

  // Plain fusion comes first, so that reordering can only add to it.
  void run(Fusion fusion, const std::vector<TensorId>& kept, std::vector<Unfused>& unfused) && {
    while (round(false)) continue;
    while (fusion == Fusion::reorder && round(true)) continue;

    std::ranges::sort(refused_, {}, [](const auto& each) { return std::tie(each.first.second, each.first.first); });
    for (const auto& [pair, obstacle] : refused_)
      unfused.push_back({graph_.operators[pair.first].name, graph_.operators[pair.second].name, obstacle});
    graph_.operators = fused_operators(graph_, order_, bodies_, transparent_, kept);
  }

 private:
  std::vector<bool> transparent_views() const {
    std::vector<bool> transparent;
    for (const Operator& op : graph_.operators)
      transparent.push_back(free_[transparent.size()] && op.about().family == Family::view && op.after.empty() &&
                            op.inputs.size() == 1);
    return transparent;
  }

  bool has_loops(OpIndex op) const { return !bodies_.of(op).sections.empty(); }

  // Producers and consumers first, since their fusion spares a write as well as a read; then by size.
  std::vector<Pair> pairs_with_a_common_buffer() const {
    std::vector<Pair> pairs;
    std::vector<std::vector<OpIndex>> readers(graph_.buffers.size());
    for (OpIndex op = 0; op < graph_.operators.size(); ++op) {
      if (transparent_[op]) continue;
      for (const TensorId input : graph_.operators[op].inputs) {
        const Bytes bytes = graph_.type(input).bytes();
        const OpIndex source = order_.source_of(input);
        if (source != KernelOrder::nothing && (has_loops(source) || has_loops(op)))
          pairs.push_back({source, op, false, bytes});
        std::vector<OpIndex>& earlier = readers[graph_.tensors[input].buffer];
        if (!has_loops(op) || (!earlier.empty() && earlier.back() == op)) continue;
        for (const OpIndex sibling : earlier) pairs.push_back({sibling, op, true, bytes});
        if (earlier.size() == siblings_tried) earlier.erase(earlier.begin());
        earlier.push_back(op);
      }
    }
    std::ranges::stable_sort(pairs, {}, [](const Pair& pair) { return std::pair(pair.siblings, -pair.bytes.count); });
    return pairs;
  }

  bool round(bool may_reorder) {
    refused_.clear();
    std::set<std::pair<OpIndex, OpIndex>> tried;  // a round that joins anything is followed by another
    for (const Pair& pair : pairs_) {
      if (!tried.emplace(order_.kernel_of(pair.first), order_.kernel_of(pair.second)).second) continue;
      if (const std::optional<Obstacle> obstacle = join(pair, may_reorder)) refused_.emplace_back(pair, *obstacle);
    }
    const auto joined = [&](const Pair& pair) { return order_.kernel_of(pair.first) == order_.kernel_of(pair.second); };
    return std::erase_if(pairs_, joined) > 0;
  }

  bool names(OpIndex kernel, std::vector<TensorId> Operator::* tensors, OpIndex other) const {
    for (const OpIndex member : order_.members(kernel))
      for (const TensorId tensor : graph_.operators[member].*tensors)
        if (const OpIndex source = order_.source_of(tensor);
            source != KernelOrder::nothing && order_.kernel_of(source) == other)
          return true;
    return false;
  }

  bool only_follows(OpIndex kernel, OpIndex other) const {
    return names(kernel, &Operator::after, other) && !names(kernel, &Operator::inputs, other);
  }

  bool on_the_same_ranks(PlacementId a, PlacementId b) const {
    return a == b || (placements_[a].covers(placements_[b]) && placements_[b].covers(placements_[a]));
  }

  std::optional<Obstacle> join(const Pair& pair, bool may_reorder) {
    const OpIndex a = order_.kernel_of(pair.first);
    const OpIndex b = order_.kernel_of(pair.second);
    if (a == b) return {};
    if (!free_[a] || !free_[b]) return Obstacle::timed_apart;
    if (!has_loops(a) || !has_loops(b)) return Obstacle::whole;
    if (!on_the_same_ranks(graph_.operators[a].placement, graph_.operators[b].placement)) return Obstacle::ranks;
    if (order_.members(a).size() + order_.members(b).size() > most_members || order_.distance(a, b) > farthest)
      return Obstacle::too_large;
    if (only_follows(a, b) || only_follows(b, a)) return Obstacle::order;
    std::optional<Obstacle> obstacle = bodies_.try_together(a, b, may_reorder);
    if (!obstacle && !order_.join(a, b)) obstacle = Obstacle::cycle;
    if (obstacle)
      bodies_.undo();
    else
      bodies_.keep(a);
    return obstacle;
  }

  Graph& graph_;
  const std::vector<Placement>& placements_;
  std::vector<bool> free_;  // has no time or stream of its own
  std::vector<bool> transparent_;
  KernelOrder order_;
  KernelBodies bodies_;
  std::vector<Pair> pairs_;
  std::vector<std::pair<Pair, Obstacle>> refused_;
};

std::vector<std::vector<TensorId>> read_by_other_blocks(const Workload& workload) {
  std::vector<std::vector<bool>> marks;
  for (const Graph& block : workload.blocks) marks.emplace_back(block.tensors.size());
  std::vector<std::vector<TensorId>> kept;
  for (const Graph& block : workload.blocks) kept.push_back(block.outputs);
  const auto keep = [&](std::uint32_t call, TensorId tensor) {
    const std::size_t block = workload.calls[call].block;
    if (!marks[block][tensor]) kept[block].push_back(tensor);
    marks[block][tensor] = true;
  };
  for (const Call& call : workload.calls) {
    for (const Binding& binding : call.bindings) keep(binding.call, binding.output);
    for (const Need& need : call.needs) keep(need.call, need.tensor);
  }
  return kept;
}

}  // namespace

void fuse_kernels(Workload& workload, Fusion fusion, const std::function<bool(const Operator&)>& timed_apart) {
  if (fusion == Fusion::none) return;
  const std::vector<std::vector<TensorId>> kept = read_by_other_blocks(workload);
  for (std::size_t block = 0; block < workload.blocks.size(); ++block) {
    std::vector<bool> free;
    for (const Operator& op : workload.blocks[block].operators)
      free.push_back(!op.time && op.stream.empty() && !timed_apart(op));
    Fuser(workload.blocks[block], workload.placements, std::move(free)).run(fusion, kept[block], workload.unfused);
  }
}

}  // namespace streamsim
