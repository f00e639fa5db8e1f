#include "graph/passes/overlap.h"

#include <fmt/core.h>

#include <algorithm>

namespace streamsim {
namespace {

struct Adjacent {
  std::size_t producer;
  std::size_t consumer;
  bool is_private;  // nothing else names the tensor between them
};

bool is_plain_matmul(const Operator& op) {
  const auto* sizes = std::get_if<Matmul>(&op.sizes);
  return sizes && sizes->batch == 1 && op.passes == 1 && !op.time && !op.in_place;
}

bool is_plain(const Operator& op, OpKind collective, const Workload& workload) {
  return op.kind == collective && std::holds_alternative<Transfer>(op.sizes) && !op.time && op.outputs.size() == 1 &&
         workload.placements[op.placement].groups().front().size() > 1;
}

// Operators on the same ranks, where the first's result is the second's first input.
std::vector<Adjacent> neighbours(const Graph& graph, const Workload& workload) {
  std::vector<int> mentions(graph.tensors.size());
  for (const TensorId output : graph.outputs) ++mentions[output];
  for (const Operator& op : graph.operators) {
    for (const TensorId input : op.inputs) ++mentions[input];
    for (const TensorId earlier : op.after) ++mentions[earlier];
  }
  std::vector<std::optional<std::size_t>> producer_of(graph.tensors.size());
  std::vector<Adjacent> pairs;
  for (std::size_t index = 0; index < graph.operators.size(); ++index) {
    const Operator& op = graph.operators[index];
    producer_of[op.outputs[0]] = index;
    if (op.inputs.empty() || !producer_of[op.inputs[0]]) continue;
    const std::size_t producer = *producer_of[op.inputs[0]];
    if (workload.placements[graph.operators[producer].placement].ranks() == workload.placements[op.placement].ranks())
      pairs.push_back({producer, index, mentions[op.inputs[0]] == 1});
  }
  return pairs;
}

// The pieces write stretches of the same buffer, one after another, and the last stands for the whole.
std::vector<Operator> pieces_of(Graph& graph, const Operator& whole, int count) {
  std::vector<Operator> pieces(count, whole);
  for (int i = 0; i < count; ++i) {
    Operator& piece = pieces[i];
    piece.name = fmt::format("{}.c{}", whole.name, i);
    piece.whole = whole.name;
    if (auto* matmul = std::get_if<Matmul>(&piece.sizes)) matmul->m = ceil_div(matmul->m - i, count);
    if (auto* transfer = std::get_if<Transfer>(&piece.sizes))
      transfer->bytes = {ceil_div(transfer->bytes.count, count)};
    if (i > 0) piece.after = pieces[i - 1].outputs;
    if (i < count - 1) piece.outputs = {graph.alias(whole.outputs[0], graph.type(whole.outputs[0]))};
  }
  return pieces;
}

bool cut_into_chunks(Graph& graph, const Workload& workload, int count) {
  std::vector<std::vector<Operator>> pieces(graph.operators.size());
  bool changed = false;
  for (const auto [producer, consumer, is_private] : neighbours(graph, workload)) {
    const Operator& first = graph.operators[producer];
    const Operator& second = graph.operators[consumer];
    const auto can_cut = [&](const Operator& op) {
      return is_plain_matmul(op) && std::get<Matmul>(op.sizes).m >= count;
    };
    const bool reduces =
        is_private && can_cut(first) &&
        (is_plain(second, OpKind::all_reduce, workload) || is_plain(second, OpKind::reduce_scatter, workload));
    const bool gathers = is_plain(first, OpKind::all_gather, workload) && !first.in_place && can_cut(second);
    if ((!reduces && !gathers) || !pieces[producer].empty()) continue;
    pieces[producer] = pieces_of(graph, first, count);
    pieces[consumer] = pieces_of(graph, second, count);
    for (int i = 0; i < count; ++i) {
      pieces[consumer][i].inputs[0] = pieces[producer][i].outputs[0];
      pieces[consumer][i].in_place.reset();  // nobody else reads what it overwrites
    }
    changed = true;
  }
  std::vector<Operator> operators;
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    if (pieces[index].empty()) operators.push_back(std::move(graph.operators[index]));
    std::ranges::move(pieces[index], std::back_inserter(operators));
  }
  graph.operators = std::move(operators);
  return changed;
}

// Whether `first` can move down to `second`. It must not pass anything that could overwrite its inputs, or that reads
// what it makes.
bool can_move_down(const Operator& first, const Operator& second) {
  return std::none_of(&first, &second, [&](const Operator& op) {
    return op.in_place ||
           std::ranges::count(op.inputs, first.outputs[0]) + std::ranges::count(op.after, first.outputs[0]) > 0;
  });
}

// `second` becomes the fused kernel, and `first` is left with no outputs.
void join(Operator& first, Operator& second, OpKind kind, bool is_private) {
  const bool gathers = kind == OpKind::all_gather_matmul;
  const Operator& matmul = gathers ? second : first;
  const Operator& collective = gathers ? first : second;
  Operator fused = matmul;
  fused.name = fmt::format("{}+{}", first.name, second.name);
  fused.kind = kind;
  fused.sizes = FusedMatmul{std::get<Matmul>(matmul.sizes), std::get<Transfer>(collective.sizes)};
  fused.placement = collective.placement;
  fused.channel = collective.channel;
  if (gathers) {  // the gather may state its bytes, and have no input
    fused.inputs.erase(fused.inputs.begin());
    fused.inputs.insert(fused.inputs.begin(), first.inputs.begin(), first.inputs.end());
  }
  fused.outputs = second.outputs;
  if (!is_private) fused.outputs.push_back(first.outputs[0]);
  std::ranges::copy(collective.after, std::back_inserter(fused.after));
  second = std::move(fused);
  first.outputs.clear();
}

bool fuse_collectives(Graph& graph, const Workload& workload, bool only_all_reduces) {
  std::vector<Operator>& operators = graph.operators;
  for (const auto [producer, consumer, is_private] : neighbours(graph, workload)) {
    Operator& first = operators[producer];
    Operator& second = operators[consumer];
    const auto is_free = [&](const Operator& op, OpKind kind) {
      return is_plain(op, kind, workload) && op.stream.empty() && !std::get<Transfer>(op.sizes).norms &&
             (kind == OpKind::all_reduce || !only_all_reduces);
    };
    std::optional<OpKind> kind;
    if (is_private && is_plain_matmul(first) && is_free(second, OpKind::all_reduce)) kind = OpKind::matmul_all_reduce;
    if (is_private && is_plain_matmul(first) && is_free(second, OpKind::reduce_scatter))
      kind = OpKind::matmul_reduce_scatter;
    if (is_free(first, OpKind::all_gather) && is_plain_matmul(second)) kind = OpKind::all_gather_matmul;
    if (kind && can_move_down(first, second)) join(first, second, *kind, is_private);
  }
  return std::erase_if(operators, [](const Operator& op) { return op.outputs.empty(); }) > 0;
}

}  // namespace

bool cut_into_chunks(Workload& workload, int count) {
  bool changed = false;
  for (Graph& block : workload.blocks) changed = cut_into_chunks(block, workload, count) || changed;
  return changed;
}

bool fuse_collectives(Workload& workload, bool only_all_reduces) {
  bool changed = false;
  for (Graph& block : workload.blocks) changed = fuse_collectives(block, workload, only_all_reduces) || changed;
  return changed;
}

}  // namespace streamsim
