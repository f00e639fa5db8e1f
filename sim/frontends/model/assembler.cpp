#include "frontends/model/assembler.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontends/model/layers/residual.h"

namespace streamsim {

std::vector<LayerBlock> layer_stops(const ModelStep& step, int first, int end) {
  std::vector<LayerBlock> stops;
  for (int layer = first; layer < end; ++layer) {
    const std::string prefix = fmt::format("layer{}.", layer);
    for (const BuildBlock build : blocks_of(step.model.layers[layer], step)) stops.push_back({build, layer, prefix});
  }
  return stops;
}

// A layer on its own starts from a residual and a result to add to it.
std::vector<TensorType> Assembler::carried_by(const MicroBatch& strand) const {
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

std::size_t Assembler::built_once(Key key, const MicroBatch& strand, const Build& build) {
  const Sequences& sequences = strand.batch.sequences;
  key.sizes.reserve(8);  // enough for most, in one allocation
  key.sizes.insert(key.sizes.end(), {sequences.count, sequences.q_len, sequences.kv_len});
  if (strand.last_call) {
    const Graph& before = workload_.blocks[workload_.calls[*strand.last_call].block];
    for (const TensorId output : before.outputs) key.sizes.push_back(before.type(output).elements());
  }
  const auto [entry, is_new] = blocks_.try_emplace(std::move(key), workload_.blocks.size());
  if (is_new) {
    BlockBuilder block(setting_, strand.site, strand.batch, carried_by(strand));
    Tensors outputs = build(block);
    workload_.blocks.push_back(std::move(block).finish(std::move(outputs)));
  }
  return entry->second;
}

std::uint32_t Assembler::call(MicroBatch& strand, const LayerBlock& stop, std::size_t block) {
  const bool trains = setting_.step.workload.phase == Phase::train;
  Call call{block, trains ? strand.label + stop.prefix : stop.prefix + strand.label, stop.layer, strand.part};
  if (strand.last_call)
    for (const TensorId output : workload_.blocks[workload_.calls[*strand.last_call].block].outputs)
      call.bindings.push_back({static_cast<TensorId>(call.bindings.size()), *strand.last_call, output});
  strand.last_call = workload_.calls.size();
  workload_.calls.push_back(std::move(call));
  return *strand.last_call;
}

std::uint32_t Assembler::call(MicroBatch& strand, const LayerBlock& stop) {
  return call(strand, stop,
              built_once({reinterpret_cast<std::uintptr_t>(stop.build), "", strand.site}, strand, stop.build));
}

void Assembler::run_in_turns(std::span<MicroBatch> strands, std::span<const LayerBlock> stops) {
  while (!stops.empty()) {
    std::size_t turn = 0;
    for (bool communicates = false; turn < stops.size() && !communicates; ++turn) {
      call(strands.front(), stops[turn]);
      communicates = std::ranges::any_of(workload_.blocks[workload_.calls.back().block].operators,
                                         [](const Operator& op) { return op.about().communicates(); });
    }
    for (MicroBatch& strand : strands.subspan(1))
      for (const LayerBlock& stop : stops.first(turn)) call(strand, stop);
    stops = stops.subspan(turn);
  }
}

// The ranks of a tensor-parallel group each send a slice of what they all hold. In training, the plain schedules stop
// for it.
void Assembler::send(MicroBatch& strand, const Site& to, const std::string& prefix) {
  const Build build = [&](BlockBuilder& block) {
    const TensorId rows = sum_carried(block, "send");
    const bool blocks = block.trains() && block.parallel().vpp == 1 && block.parallel().pipeline <= Pipeline::gpipe;
    return block.add({.name = "send",
                      .kind = OpKind::send,
                      .inputs = {rows},
                      .placement = placements_.between(strand.site, to, Placement::Mode::sender),
                      .channel = Channel::send,
                      .turn = blocks ? LaunchOrder::holds : LaunchOrder::free},
                     {.sizes = Transfer{block.activation(rows_for_group(block, 1), block.width(rows)).bytes()}});
  };
  call(strand, {.prefix = prefix}, built_once({0, "send", strand.site, {to.first}}, strand, build));
}

void Assembler::receive(MicroBatch& strand, const Site& here, const std::string& prefix) {
  const Site from = std::exchange(strand.site, here);
  const Build build = [&](BlockBuilder& block) {
    return block.add({.name = "recv",
                      .kind = OpKind::recv,
                      .inputs = block.carried(),
                      .placement = placements_.between(from, here, Placement::Mode::receiver),
                      .channel = Channel::receive});
  };
  call(strand, {.prefix = prefix}, built_once({0, "recv", here, {from.first}}, strand, build));
}

std::vector<Need> Assembler::outputs_of(std::uint32_t call) const {
  std::vector<Need> outputs;
  for (const TensorId output : workload_.blocks[workload_.calls[call].block].outputs) outputs.push_back({call, output});
  return outputs;
}

std::vector<Need> Assembler::call_alone(const Site& site, std::string_view name, Shape sizes, std::string prefix,
                                        const Build& build) {
  MicroBatch alone{site};
  const std::uint32_t index =
      call(alone, {.prefix = std::move(prefix)}, built_once({0, name, site, std::move(sizes)}, alone, build));
  workload_.calls[index].pass = Pass::update;
  return outputs_of(index);
}

void Assembler::call_host(const Site& site, std::vector<Need> after) {
  const ModelStep& step = setting_.step;
  const bool samples = step.workload.phase != Phase::train;
  const Time time = step.software.host_time + step.software.sequence_time.times(samples ? site.sequences : 0);
  if (time == Time{}) return;
  call_alone(site, "host", {}, "",
             [&](BlockBuilder& block) { return block.add({.name = "host", .kind = OpKind::compute, .time = time}); });
  workload_.calls.back().needs = std::move(after);
}

}  // namespace streamsim
