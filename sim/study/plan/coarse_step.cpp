#include "study/plan/coarse_step.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "frontends/model/parallel/layout.h"
#include "frontends/model/training/pipeline.h"

namespace streamsim {
namespace {

TensorType buffer_of_size(double bytes) {
  return TensorType::dense({std::max<std::int64_t>(1, checked_round(bytes))}, DType::fp8);
}

class CoarseBuilder {
 public:
  CoarseBuilder(const ModelStep& step, const Device& device, const std::vector<PartCost>& chunks, int micro_batches)
      : step_(step),
        parallel_(step.parallel),
        chunks_(chunks),
        plan_(step.parallel, micro_batches),
        tiers_(device.tiers),
        arriving_(micro_batches) {
    // One rank stands for each stage, so a domain holds fewer by the distance between stages.
    const int apart = parallel_.pp > 1 ? parallel_.rank_at(parallel_.stage_ranks()) : 1;
    for (Tier& tier : tiers_)
      if (tier.devices > 0) tier.devices = std::max(1, tier.devices / apart);
    for (Rank stage = 0; stage < parallel_.pp; ++stage) placed(Placement::Mode::apart, {stage});
  }

  Workload build() && {
    for (const Action& action : plan_.all_actions()) call(action);
    const std::vector<PartCost> stages = stage_costs(parallel_, chunks_);
    for (Rank stage = 0; parallel_.pipeline == Pipeline::dualpipe && stage < parallel_.pp / 2; ++stage)
      call_once({.name = "twins",
                 .kind = OpKind::all_reduce,
                 .placement = placed(Placement::Mode::together, {stage, parallel_.pp - 1 - stage}),
                 .channel = Channel::data},
                Transfer{{checked_round(stages[stage].own_gradient_bytes)}});
    for (Rank stage = 0; stage < parallel_.pp; ++stage) call_once(kernel(stage, stages[stage].step_s), Work{});
    workload_.keeps_results = false;
    return std::move(workload_);
  }

 private:
  // Every pass has these inputs, and its outputs are in the same order.
  enum Port : TensorId { kept, sent };

  PlacementId placed(Placement::Mode mode, const Ranks& group) {
    const auto [entry, is_new] = placements_.try_emplace({mode, group}, workload_.placements.size());
    if (is_new) workload_.placements.emplace_back(mode, std::vector<Ranks>{group}, tiers_);
    return entry->second;
  }

  Operator kernel(Rank stage, double time_s) {
    return {.name = "pass",
            .placement = placed(Placement::Mode::apart, {stage}),
            .time = from_seconds(std::max(0.0, time_s)),
            .launch_order = LaunchOrder::holds};
  }

  void call_once(Operator op, const Sizes& sizes) {
    op.launch_order = LaunchOrder::holds;
    workload_.blocks.emplace_back().add(std::move(op), {.sizes = sizes, .outputs = {TensorType{}}});
    workload_.calls.push_back({.block = workload_.blocks.size() - 1, .pass = Pass::update});
  }

  double time_of(const Action& action) const {
    const double forward = forward_share(step_);
    const double backward = 1 - (plan_.splits_backward() ? 2 : 1) * forward;
    return chunks_[action.chunk].micro_batch_s * (action.kind == Action::backward ? backward : forward);
  }

  // The stage of the chunk that is `steps` further along the pass, if that is another.
  std::optional<Rank> neighbour(const Action& action, int steps) const {
    const int chunk = action.chunk + (action.kind == Action::forward ? steps : -steps);
    if (action.kind == Action::weights || chunk < 0 || chunk >= plan_.chunks() || parallel_.pp == 1) return {};
    return plan_.stage_of(chunk, action.micro_batch);
  }

  Graph block_of(const Action& action, Rank stage) {
    Graph block;
    Operator pass = kernel(stage, time_of(action));
    pass.inputs = {block.declare("kept", {}, Storage::input)};
    const TensorId token = block.declare("sent", {}, Storage::input);
    if (const std::optional<Rank> from = neighbour(action, -1))
      pass.inputs.push_back(block
                                .add({.name = "recv",
                                      .kind = OpKind::recv,
                                      .inputs = {token},
                                      .placement = placed(Placement::Mode::receiver, {*from, stage}),
                                      .channel = Channel::receive})
                                .front());
    const double activations = action.kind == Action::forward ? chunks_[action.chunk].activation_bytes : 0;
    block.outputs = block.add(std::move(pass), {.sizes = Work{}, .outputs = {buffer_of_size(activations), {}}});
    if (const std::optional<Rank> to = neighbour(action, 1)) {
      const Bytes rows = bytes_of(checked_product(step_.workload.micro_batch.value_or(1), step_.workload.tokens,
                                                  step_.model.hidden, step_.model.residual_streams) /
                                      parallel_.tp / parallel_.cp,
                                  step_.precision.base());
      block.outputs[sent] =
          block
              .add({.name = "send",
                    .kind = OpKind::send,
                    .inputs = {block.outputs[sent]},
                    .placement = placed(Placement::Mode::sender, {stage, *to}),
                    .channel = Channel::send,
                    .launch_order = stops_for_sends(parallel_) ? LaunchOrder::holds : LaunchOrder::free},
                   {.sizes = Transfer{rows}, .outputs = {TensorType{}}})
              .front();
    }
    return block;
  }

  Binding binding(Port port, std::uint32_t call) const {
    return {port, call, workload_.blocks[workload_.calls[call].block].outputs[port]};
  }

  void call(const Action& action) {
    const Rank stage = plan_.stage_of(action.chunk, action.micro_batch);
    const auto [block, is_new] = blocks_.try_emplace({action.kind, action.chunk, stage}, workload_.blocks.size());
    if (is_new) workload_.blocks.push_back(block_of(action, stage));
    const auto index = static_cast<std::uint32_t>(workload_.calls.size());
    const std::uint32_t forward = forwards_.try_emplace({action.micro_batch, action.chunk}, index).first->second;
    Call made{.block = block->second, .part = action.micro_batch};
    if (action.kind != Action::forward) made.bindings.push_back(binding(kept, forward));
    if (neighbour(action, -1)) made.bindings.push_back(binding(sent, arriving_[action.micro_batch]));
    if (neighbour(action, 1)) arriving_[action.micro_batch] = index;
    workload_.calls.push_back(std::move(made));
  }

  const ModelStep& step_;
  const ParallelSpec& parallel_;
  const std::vector<PartCost>& chunks_;
  PipelinePlan plan_;
  std::vector<Tier> tiers_;
  Workload workload_;
  std::map<std::pair<Placement::Mode, Ranks>, PlacementId> placements_;
  std::map<std::tuple<Action::Kind, int, Rank>, std::size_t> blocks_;  // by pass, chunk and stage
  std::map<std::pair<int, int>, std::uint32_t> forwards_;              // calls, by micro-batch and chunk
  std::vector<std::uint32_t> arriving_;                                // by micro-batch, the call that sent it last
};

}  // namespace

void PartCost::add(const PartCost& part, double times) {
  micro_batch_s += times * part.micro_batch_s;
  stall_s += times * part.stall_s;
  step_s += times * part.step_s;
  state_bytes += times * part.state_bytes;
  activation_bytes += times * part.activation_bytes;
  own_gradient_bytes += times * part.own_gradient_bytes;
}

std::vector<PartCost> stage_costs(const ParallelSpec& parallel, const std::vector<PartCost>& chunks) {
  const PipelinePlan one_each_way(parallel, 2);
  std::vector<PartCost> stages(parallel.pp);
  for (int chunk = 0; chunk < one_each_way.chunks(); ++chunk) {
    stages[one_each_way.stage_of(chunk, 0)].add(chunks[chunk]);
    if (parallel.pipeline == Pipeline::dualpipe) stages[one_each_way.stage_of(chunk, 1)].add(chunks[chunk]);
  }
  return stages;
}

Workload coarse_step(const ModelStep& step, const Device& device, const std::vector<PartCost>& chunks,
                     int micro_batches) {
  return CoarseBuilder(step, device, chunks, micro_batches).build();
}

}  // namespace streamsim
