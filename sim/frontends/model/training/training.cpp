#include "frontends/model/training/training.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/limits.h"
#include "frontends/model/assembler.h"
#include "frontends/model/caveats.h"
#include "frontends/model/layers/residual.h"
#include "frontends/model/training/backward.h"
#include "frontends/model/training/paired_passes.h"
#include "frontends/model/training/pipeline.h"
#include "frontends/model/training/replica_sync.h"

namespace streamsim {
namespace {

// A layer, the embedding or the head: what is recomputed, gathered and reduced as one.
using Unit = std::vector<LayerBlock>;

// A unit ends on one tensor, which is all that full recomputation keeps of it.
Tensors close_unit(BlockBuilder& block) { return {sum_carried(block, "last")}; }

std::vector<std::vector<Unit>> units_by_chunk(const ModelStep& step, int chunks) {
  const std::vector<int> bounds = stage_bounds(step, chunks);
  std::vector<std::vector<Unit>> units(chunks);
  units.front().push_back({{embedding_block}});
  if (step.model.learned_positions) units.front().back().push_back({close_unit});
  for (int chunk = 0; chunk < chunks; ++chunk) {
    for (int layer = bounds[chunk]; layer < bounds[chunk + 1]; ++layer) {
      Unit& unit = units[chunk].emplace_back(blocks_of_layers(step, layer, layer + 1));
      unit.push_back({close_unit, layer, unit.front().prefix});
    }
  }
  units.back().push_back({{loss_block}});
  return units;
}

// A lone micro-batch has no other to pair with, so its halves go forward together and backward together.
std::vector<Action> halves_side_by_side() {
  return {
      {Action::forward, 0, 0, true}, {Action::forward, 0, 1}, {Action::backward, 0, 0, true}, {Action::backward, 0, 1}};
}

// A job that spans racks takes from each only what keeps its layers' groups whole: 64 of 72 devices for an ep of 32.
Device as_filled(Device device, const ParallelSpec& parallel) {
  constexpr int most_in_a_host = 8;
  const int rack = device.tiers.size() > 1 ? device.tiers.front().devices : 0;
  const int group = std::lcm(parallel.tp * parallel.cp, parallel.ep * parallel.moe_tp);
  // An order may put other stages' ranks between a group's.
  const int spread = group < parallel.stage_ranks() ? parallel.rank_at(group) : parallel.devices();
  const int span = std::max(1, parallel.rank_at(group - 1) == group - 1 ? group : spread);
  if (rack <= most_in_a_host || span > rack) return device;
  for (Tier& tier : device.tiers) tier.devices = tier.devices / rack * (rack - rack % span);
  return device;
}

class Trainer {
 public:
  Trainer(const ModelStep& step, const Device& device, const HostModel& host, const Rewrites& rewrites)
      : step_(step),
        halves_(rewrites.paired_passes && micro_batch_count(step) == 1),
        micro_batches_(halves_ ? 2 : micro_batch_count(step)),
        plan_(step.parallel, micro_batches_, rewrites.paired_passes),
        units_(units_by_chunk(step, plan_.chunks())),
        placing_(plan_.splits_backward()     ? WeightGradients::apart
                 : rewrites.weight_gradients ? WeightGradients::last
                                             : WeightGradients::beside),
        assembler_(step, device, host),
        sync_(assembler_, step, rewrites),
        progress_(micro_batches_) {}

  Workload build() && {
    const std::int64_t sequences = step_.workload.micro_batch.value_or(1) / (halves_ ? 2 : 1);
    for (int micro = 0; micro < micro_batches_; ++micro) {
      const Batch batch{{sequences, step_.workload.tokens, step_.workload.tokens}};
      progress_[micro].micro_batch = {submesh_of(0, micro), batch, micro, fmt::format("m{}.", micro)};
    }
    std::vector<PassPair> pairs;
    bool ends_pair = false;
    for (const Action& action : halves_ ? halves_side_by_side() : plan_.all_actions()) {
      const auto first = static_cast<std::uint32_t>(calls().size());
      if (action.kind == Action::forward) forward(action);
      if (action.kind == Action::backward) backward(action);
      if (action.kind == Action::weights) weight_gradients(action);
      const auto end = static_cast<std::uint32_t>(calls().size());
      if (std::exchange(ends_pair, action.is_paired)) pairs.back().end = end;
      if (action.is_paired) pairs.push_back({first, end});
    }
    sync_.finish();
    interleave_passes(assembler_.workload(), pairs);
    Workload& workload = assembler_.workload();
    if (step_.parallel.sharding == Sharding::fsdp)
      for (const auto& [block, derived] : derived_) shard_weights(workload.blocks[block], step_.parallel);
    workload.keeps_results = false;
    return std::move(workload);
  }

 private:
  struct UnitRun {
    std::optional<std::uint32_t> input;  // the call before it
    std::vector<std::uint32_t> calls;    // the latest for each of its blocks: forward, then backward
  };

  // A micro-batch, and the calls that have run it so far.
  struct Progress {
    MicroBatch micro_batch;
    std::map<int, std::vector<UnitRun>> runs;  // by chunk
  };

  struct Derived {
    std::size_t backward;
    std::size_t weights;
    Backward::Links saved;
    Backward::Links handed;
  };

  std::vector<Call>& calls() { return assembler_.workload().calls; }
  std::vector<Graph>& blocks() { return assembler_.workload().blocks; }

  Submesh submesh_of(int chunk, int micro) const {
    const int ranks = step_.parallel.stage_ranks();
    return {plan_.stage_of(chunk, micro) * ranks, ranks, step_.workload.micro_batch.value_or(1)};
  }

  void arrive(MicroBatch& micro_batch, int chunk, std::string_view way) {
    if (const Submesh here = submesh_of(chunk, micro_batch.part); here != micro_batch.submesh)
      assembler_.receive(micro_batch, here, fmt::format("{}{}.", way, chunk));
  }

  void leave(MicroBatch& micro_batch, int next, std::string_view way) {
    if (next >= 0 && next < plan_.chunks() && submesh_of(next, micro_batch.part) != micro_batch.submesh)
      assembler_.send(micro_batch, submesh_of(next, micro_batch.part), fmt::format("{}{}.", way, next));
  }

  // Known once its blocks are built, so the first forward pass is preceded by a dry one.
  const std::vector<Parameters>& parameters(int chunk, const MicroBatch& micro_batch) {
    const auto [entry, is_new] = parameters_.try_emplace({chunk, micro_batch.submesh.first});
    if (!is_new) return entry->second;
    const bool holds_both_ends = step_.parallel.pp == 1 || step_.parallel.pipeline == Pipeline::dualpipe;
    MicroBatch dry = micro_batch;
    const std::size_t calls_before = calls().size();
    for (const Unit& unit : units_[chunk]) {
      Parameters& count = entry->second.emplace_back();
      for (const LayerBlock& layer_block : unit) {
        const std::size_t block = calls()[assembler_.call(dry, layer_block)].block;
        count += parameters_of(blocks()[block], holds_both_ends);
      }
    }
    calls().resize(calls_before);
    sync_.add_chunk(micro_batch.submesh, entry->second);
    return entry->second;
  }

  void run_unit(MicroBatch& micro_batch, const Unit& unit, UnitRun& run) {
    for (const LayerBlock& layer_block : unit) run.calls.push_back(assembler_.call(micro_batch, layer_block));
  }

  // The blocks of a unit that run again whole, from the first of them to the one after the last.
  std::pair<std::size_t, std::size_t> recomputed_blocks(const Unit& unit) const {
    const Layer* layer = unit.front().kind;
    if (layer == nullptr) return {};
    if (step_.workload.recompute == Recompute::full) return {0, unit.size()};
    const LayerPart part = layer->feed_forward == FeedForward::experts ? LayerPart::experts : LayerPart::mlp;
    if (!step_.workload.recomputes(part)) return {};
    return feed_forward_blocks(*layer, step_);
  }

  // It is the backward pass that asks for this, so it cannot start before the gradient has come.
  void run_again(MicroBatch micro_batch, const Unit& unit, UnitRun& run, std::size_t first, std::size_t end) {
    const Need gradient{*micro_batch.last_call, blocks()[calls()[*micro_batch.last_call].block].outputs.front()};
    micro_batch.last_call = first == 0 ? run.input : run.calls[first - 1];
    for (std::size_t index = first; index < end; ++index) {
      LayerBlock layer_block = unit[index];
      layer_block.prefix += "again.";
      run.calls[index] = assembler_.call(micro_batch, layer_block);
      calls().back().pass = Pass::recompute;
      if (index == first) calls().back().needs.push_back(gradient);
    }
  }

  void forward(const Action& action) {
    Progress& progress = progress_[action.micro_batch];
    arrive(progress.micro_batch, action.chunk, "to");
    const bool is_first_use = !parameters_.contains({action.chunk, progress.micro_batch.submesh.first});
    sync_.with_weights(progress.micro_batch, parameters(action.chunk, progress.micro_batch),
                       {fmt::format("forward{}.", action.chunk), is_first_use}, [&](std::size_t index) {
                         run_unit(progress.micro_batch, units_[action.chunk][index],
                                  progress.runs[action.chunk].emplace_back(UnitRun{progress.micro_batch.last_call}));
                       });
    leave(progress.micro_batch, action.chunk + 1, "to");
  }

  const Derived& derived_from(const Call& forward) {
    if (const auto known = derived_.find(forward.block); known != derived_.end()) return known->second;
    Backward found = differentiate(blocks()[forward.block], forward.bindings.size(), placing_, gradient_dtype(step_));
    blocks().push_back(std::move(found.graph));
    blocks().push_back(std::move(found.weights));
    return derived_[forward.block] = {blocks().size() - 2, blocks().size() - 1, std::move(found.saved),
                                      std::move(found.handed)};
  }

  static void bind(Call& call, const Backward::Links& links, std::uint32_t source) {
    for (const auto& [input, tensor] : links) call.bindings.push_back({input, source, tensor});
  }

  void backward_unit(MicroBatch& micro_batch, const Unit& unit, UnitRun& run) {
    const auto [first, end] = recomputed_blocks(unit);
    for (std::size_t index = unit.size(); index-- > 0;) {
      if (index + 1 == end) run_again(micro_batch, unit, run, first, end);
      const Derived& derived = derived_from(calls()[run.calls[index]]);
      assembler_.call(micro_batch, unit[index], derived.backward);
      calls().back().pass = Pass::backward;
      bind(calls().back(), derived.saved, run.calls[index]);
      weights_to_come_[*micro_batch.last_call] = &derived;
      run.calls[index] = *micro_batch.last_call;
    }
  }

  std::vector<Parameters> last_first(const Action& action, const MicroBatch& micro_batch) {
    const std::vector<Parameters>& in_order = parameters(action.chunk, micro_batch);
    return {in_order.rbegin(), in_order.rend()};
  }

  bool ends_accumulation(const Action& action) const {
    return action.micro_batch == micro_batches_ - 1 ||
           (step_.parallel.pipeline == Pipeline::dualpipe && action.micro_batch == micro_batches_ / 2 - 1);
  }

  void backward(const Action& action) {
    Progress& progress = progress_[action.micro_batch];
    arrive(progress.micro_batch, action.chunk, "back");
    const std::vector<Parameters> counts = last_first(action, progress.micro_batch);
    sync_.with_weights(
        progress.micro_batch, counts, {fmt::format("backward{}.", action.chunk)}, [&](std::size_t index) {
          const std::size_t unit = counts.size() - 1 - index;
          backward_unit(progress.micro_batch, units_[action.chunk][unit], progress.runs[action.chunk][unit]);
          if (!plan_.splits_backward())
            sync_.add_gradients(progress.micro_batch.submesh, counts[index], ends_accumulation(action), unit == 0);
        });
    leave(progress.micro_batch, action.chunk - 1, "back");
  }

  void weight_gradients(const Action& action) {
    MicroBatch micro_batch = progress_[action.micro_batch].micro_batch;
    micro_batch.submesh = submesh_of(action.chunk, action.micro_batch);
    const std::vector<UnitRun>& runs = progress_[action.micro_batch].runs[action.chunk];
    for (std::size_t unit = runs.size(); unit-- > 0;) {
      for (std::size_t index = runs[unit].calls.size(); index-- > 0;) {
        const Derived& derived = *weights_to_come_[runs[unit].calls[index]];
        micro_batch.last_call.reset();
        assembler_.call(micro_batch, units_[action.chunk][unit][index], derived.weights);
        calls().back().pass = Pass::backward;
        bind(calls().back(), derived.handed, runs[unit].calls[index]);
      }
      sync_.add_gradients(micro_batch.submesh, parameters(action.chunk, micro_batch)[unit], ends_accumulation(action),
                          unit == 0);
    }
  }

  const ModelStep& step_;
  bool halves_;
  int micro_batches_;
  PipelinePlan plan_;
  std::vector<std::vector<Unit>> units_;
  WeightGradients placing_;
  Assembler assembler_;
  ReplicaSync sync_;
  std::vector<Progress> progress_;
  std::map<std::pair<int, Rank>, std::vector<Parameters>> parameters_;  // by chunk and submesh, for each unit
  std::map<std::size_t, Derived> derived_;                              // by forward block
  std::map<std::uint32_t, const Derived*> weights_to_come_;             // by backward call
};

}  // namespace

bool can_pair(const ModelStep& step) {
  const ParallelSpec& parallel = step.parallel;
  if (parallel.pipeline != Pipeline::one_f_one_b) return parallel.pipeline == Pipeline::dualpipe;
  return micro_batch_count(step) > 1 ||
         (parallel.pp * parallel.vpp == 1 && step.workload.micro_batch.value_or(1) % 2 == 0);
}

Workload training_workload(const ModelStep& step, const Cluster& cluster, const HostModel& host,
                           const Rewrites& rewrites, const MicroBatches& micro_batches) {
  constexpr int tasks_in_a_layer = 40;
  check_layout(step, cluster.device);
  ModelStep built = step;
  built.workload.batch -= step.workload.batch / micro_batch_count(step) * micro_batches.left_out;
  if (micro_batch_count(built) * std::ssize(step.model.layers) > limits::tasks / tasks_in_a_layer)
    throw ScenarioError("workload.batch",
                        fmt::format("{} micro-batches for each replica pass the limit of {} operators in a step",
                                    micro_batch_count(step), limits::tasks));
  Workload workload = Trainer(built, as_filled(cluster.device, step.parallel), host, rewrites).build();
  workload.micro_batches = micro_batches;
  workload.workspace = workspace_of(workload);
  workload.warnings = caveats_of(step);
  return workload;
}

}  // namespace streamsim
