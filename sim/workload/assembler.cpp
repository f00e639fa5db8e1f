#include "workload/assembler.h"

#include <algorithm>

#include "workload/residual.h"

namespace streamsim {

// A layer on its own starts from a residual and a result to add to it.
std::vector<TensorType> Assembler::carried_by(const Strand& strand) const {
  std::vector<TensorType> types;
  if (strand.last_call) {
    const Graph& block = workload_.blocks[workload_.calls[*strand.last_call].block];
    for (const TensorId output : block.outputs) types.push_back(block.type(output));
  } else if (setting_.step.workload.scope == Scope::layer) {
    const BlockBuilder sizes(setting_, strand.site, strand.batch, {});
    types.assign(2, sizes.activation(residual_rows(sizes), setting_.step.model.hidden));
  }
  return types;
}

template <class Build>
std::size_t Assembler::call(Strand& strand, const Stop& stop, Rank peer, Build build) {
  const Sequences& sequences = strand.batch.sequences;
  Shape sizes{sequences.count, sequences.q_len, sequences.kv_len};
  Call call{.prefix = stop.prefix + strand.label, .repeat = stop.layer, .part = strand.part};
  if (strand.last_call) {
    const Graph& before = workload_.blocks[workload_.calls[*strand.last_call].block];
    for (const TensorId output : before.outputs) {
      call.bindings.push_back({static_cast<TensorId>(call.bindings.size()), *strand.last_call, output});
      sizes.push_back(before.type(output).elements());
    }
  }
  const auto [entry, is_new] = blocks_.try_emplace(
      {reinterpret_cast<std::uintptr_t>(stop.build), strand.site, peer, std::move(sizes)}, workload_.blocks.size());
  if (is_new) {
    BlockBuilder block(setting_, strand.site, strand.batch, carried_by(strand));
    Tensors outputs = build(block);
    workload_.blocks.push_back(std::move(block).finish(std::move(outputs)));
  }
  call.block = entry->second;
  strand.last_call = workload_.calls.size();
  workload_.calls.push_back(std::move(call));
  return entry->second;
}

void Assembler::run_in_turns(std::span<Strand> strands, std::span<const Stop> stops) {
  while (!stops.empty()) {
    std::size_t turn = 0;
    for (bool communicates = false; turn < stops.size() && !communicates; ++turn) {
      const Graph& block = workload_.blocks[call(strands.front(), stops[turn], 0, stops[turn].build)];
      communicates = std::ranges::any_of(block.operators, [](const Operator& op) { return op.about().communicates(); });
    }
    for (Strand& strand : strands.subspan(1))
      for (const Stop& stop : stops.first(turn)) call(strand, stop, 0, stop.build);
    stops = stops.subspan(turn);
  }
}

void Assembler::move(Strand& strand, const Site& to, const std::string& prefix) {
  const Site from = strand.site;
  const auto end = [&](Placement::Mode mode) { return placements_.between(from, to, mode); };
  call(strand, {.prefix = prefix}, to.first, [&](BlockBuilder& block) {
    return block.add({.name = "send",
                      .kind = OpKind::send,
                      .inputs = {sum_carried(block, "send")},
                      .placement = end(Placement::Mode::sender),
                      .channel = Channel::send});
  });
  strand.site = to;
  call(strand, {.prefix = prefix}, ~from.first, [&](BlockBuilder& block) {
    return block.add({.name = "recv",
                      .kind = OpKind::recv,
                      .inputs = block.carried(),
                      .placement = end(Placement::Mode::receiver),
                      .channel = Channel::receive});
  });
}

}  // namespace streamsim
