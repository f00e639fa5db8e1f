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
  return sizes && sizes->batch == 1 && !op.time && !op.in_place;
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

bool fuse_collectives(Graph& graph, const Workload& workload) {
  std::vector<Operator>& operators = graph.operators;
  for (const auto [producer, consumer, is_private] : neighbours(graph, workload)) {
    Operator& matmul = operators[producer];
    Operator& reduce = operators[consumer];
    if (!is_private || !is_plain_matmul(matmul) || !is_plain(reduce, OpKind::all_reduce, workload) ||
        !reduce.stream.empty())
      continue;
    // The matmul moves down to the all-reduce, and must not pass anything that could overwrite its inputs.
    if (std::any_of(&matmul, &reduce, [](const Operator& op) { return op.in_place.has_value(); })) continue;
    reduce.name = fmt::format("{}+{}", matmul.name, reduce.name);
    reduce.kind = OpKind::matmul_all_reduce;
    reduce.sizes = FusedMatmul{std::get<Matmul>(matmul.sizes), std::get<Transfer>(reduce.sizes)};
    reduce.inputs = matmul.inputs;
    reduce.in_place.reset();
    reduce.stream = matmul.stream;
    reduce.launch_order = matmul.launch_order;
    reduce.tags = matmul.tags;
    std::ranges::copy(matmul.after, std::back_inserter(reduce.after));
    matmul.outputs.clear();
  }
  return std::erase_if(operators, [](const Operator& op) { return op.outputs.empty(); }) > 0;
}

}  // namespace

bool cut_into_chunks(Workload& workload, int count) {
  bool changed = false;
  for (Graph& block : workload.blocks) changed = cut_into_chunks(block, workload, count) || changed;
  return changed;
}

bool fuse_collectives(Workload& workload) {
  bool changed = false;
  for (Graph& block : workload.blocks) changed = fuse_collectives(block, workload) || changed;
  return changed;
}

}  // namespace streamsim
