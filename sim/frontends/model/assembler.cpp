#include "frontends/model/assembler.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontends/model/layers/residual.h"

namespace streamsim {

std::vector<LayerBlock> blocks_of_layers(const ModelStep& step, int first, int end) {
  std::vector<LayerBlock> layer_blocks;
  for (int layer = first; layer < end; ++layer) {
    const std::string prefix = fmt::format("layer{}.", layer);
    for (const BuildBlock build : blocks_of(step.model.layer(layer), step))
      layer_blocks.push_back({build, layer, prefix, &step.model.layer(layer)});
  }
  return layer_blocks;
}

// A layer on its own starts from a residual and a result to add to it.
std::vector<TensorType> Assembler::carried_by(const MicroBatch& micro_batch) const {
  std::vector<TensorType> types;
  if (micro_batch.last_call) {
    const Graph& block = workload_.blocks[workload_.calls[*micro_batch.last_call].block];
    for (const TensorId output : block.outputs) types.push_back(block.type(output));
  } else if (setting_.step.workload.scope == Scope::layer) {
    const BlockBuilder sizes(setting_, micro_batch.submesh, micro_batch.batch, {});
    types = {sizes.activation(residual_rows(sizes), residual_width(sizes)),
             sizes.activation(residual_rows(sizes), setting_.step.model.hidden)};
  }
  return types;
}

std::size_t Assembler::built_once(Key key, const MicroBatch& micro_batch, const Build& build) {
  const Sequences& sequences = micro_batch.batch.sequences;
  key.sizes.reserve(8);  // enough for most, in one allocation
  key.sizes.insert(key.sizes.end(),
                   {sequences.count, sequences.q_len, sequences.kv_len, micro_batch.batch.decodes.count});
  if (micro_batch.last_call) {
    const Graph& before = workload_.blocks[workload_.calls[*micro_batch.last_call].block];
    for (const TensorId output : before.outputs) key.sizes.push_back(before.type(output).elements());
  }
  const auto [entry, is_new] = blocks_.try_emplace(std::move(key), workload_.blocks.size());
  if (is_new) {
    BlockBuilder block(setting_, micro_batch.submesh, micro_batch.batch, carried_by(micro_batch), entry->first.kind);
    Tensors outputs = build(block);
    workload_.blocks.push_back(std::move(block).finish(std::move(outputs)));
  }
  return entry->second;
}

std::uint32_t Assembler::call(MicroBatch& micro_batch, const LayerBlock& layer_block, std::size_t block) {
  const bool trains = setting_.step.workload.phase == Phase::train;
  Call call{block, trains ? micro_batch.label + layer_block.prefix : layer_block.prefix + micro_batch.label,
            layer_block.layer, micro_batch.part};
  if (micro_batch.last_call)
    for (const TensorId output : workload_.blocks[workload_.calls[*micro_batch.last_call].block].outputs)
      call.bindings.push_back({static_cast<TensorId>(call.bindings.size()), *micro_batch.last_call, output});
  call.starts_layer = call.repeat != no_repeat &&
                      (!micro_batch.last_call || workload_.calls[*micro_batch.last_call].repeat != call.repeat);
  micro_batch.last_call = workload_.calls.size();
  workload_.calls.push_back(std::move(call));
  return *micro_batch.last_call;
}

std::uint32_t Assembler::call(MicroBatch& micro_batch, const LayerBlock& layer_block) {
  return call(
      micro_batch, layer_block,
      built_once({reinterpret_cast<std::uintptr_t>(layer_block.build), "", micro_batch.submesh, {}, layer_block.kind},
                 micro_batch, layer_block.build));
}

void Assembler::interleave(std::span<MicroBatch> micro_batches, std::span<const LayerBlock> layer_blocks) {
  while (!layer_blocks.empty()) {
    std::size_t count = 0;
    for (bool has_communicated = false; count < layer_blocks.size() && !has_communicated; ++count) {
      call(micro_batches.front(), layer_blocks[count]);
      has_communicated = std::ranges::any_of(workload_.blocks[workload_.calls.back().block].operators,
                                             [](const Operator& op) { return op.about().communicates(); });
    }
    for (MicroBatch& micro_batch : micro_batches.subspan(1))
      for (const LayerBlock& layer_block : layer_blocks.first(count)) call(micro_batch, layer_block);
    layer_blocks = layer_blocks.subspan(count);
  }
}

// The ranks of a tensor-parallel group each send a slice of what they all hold.
void Assembler::send(MicroBatch& micro_batch, const Submesh& to, const std::string& prefix) {
  const Build build = [&](BlockBuilder& block) {
    const TensorId rows = sum_carried(block, "send");
    const bool blocks = block.trains() && stops_for_sends(block.parallel());
    return block.add({.name = "send",
                      .kind = OpKind::send,
                      .inputs = {rows},
                      .placement = placements_.between(micro_batch.submesh, to, Placement::Mode::sender),
                      .channel = Channel::send,
                      .launch_order = blocks ? LaunchOrder::holds : LaunchOrder::free},
                     {.sizes = Transfer{block.activation(rows_for_group(block, 1), block.width(rows)).bytes()}});
  };
  call(micro_batch, {.prefix = prefix}, built_once({0, "send", micro_batch.submesh, {to.first}}, micro_batch, build));
}

void Assembler::receive(MicroBatch& micro_batch, const Submesh& here, const std::string& prefix) {
  const Submesh from = std::exchange(micro_batch.submesh, here);
  const Build build = [&](BlockBuilder& block) {
    return block.add({.name = "recv",
                      .kind = OpKind::recv,
                      .inputs = block.carried(),
                      .placement = placements_.between(from, here, Placement::Mode::receiver),
                      .channel = Channel::receive});
  };
  call(micro_batch, {.prefix = prefix}, built_once({0, "recv", here, {from.first}}, micro_batch, build));
}

std::vector<Need> Assembler::outputs_of(std::uint32_t call) const {
  std::vector<Need> outputs;
  for (const TensorId output : workload_.blocks[workload_.calls[call].block].outputs) outputs.push_back({call, output});
  return outputs;
}

std::vector<Need> Assembler::call_alone(const Submesh& submesh, std::string_view name, Shape sizes, std::string prefix,
                                        const Build& build) {
  MicroBatch alone{submesh};
  const std::uint32_t index =
      call(alone, {.prefix = std::move(prefix)}, built_once({0, name, submesh, std::move(sizes)}, alone, build));
  workload_.calls[index].pass = Pass::update;
  return outputs_of(index);
}

void Assembler::call_host(const Submesh& submesh, std::vector<Need> after) {
  const bool samples = setting_.step.workload.phase != Phase::train;
  const Time time = host_.between_steps(samples ? submesh.sequences + setting_.step.workload.decodes.count : 0);
  if (time == Time{}) return;
  call_alone(submesh, "host", {}, "", [&](BlockBuilder& block) {
    return block.add({.name = "host", .kind = OpKind::host, .time = time, .tags = samples ? Tag::sampling : Tags{}});
  });
  workload_.calls.back().needs = std::move(after);
}

}  // namespace streamsim
