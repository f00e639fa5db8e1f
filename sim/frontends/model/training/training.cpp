#include "frontends/model/training/training.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "frontends/model/assembler.h"
#include "frontends/model/caveats.h"
#include "frontends/model/layers/residual.h"
#include "frontends/model/training/backward.h"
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
      Unit& unit = units[chunk].emplace_back(layer_stops(step, layer, layer + 1));
      unit.push_back({close_unit, layer, unit.front().prefix});
    }
  }
  units.back().push_back({{loss_block}});
  return units;
}

class Trainer {
 public:
  Trainer(const ModelStep& step, const Device& device, const Rewrites& rewrites)
      : step_(step),
        micro_batches_(micro_batch_count(step)),
        plan_(step.parallel, micro_batches_),
        units_(units_by_chunk(step, plan_.chunks())),
        placing_(plan_.splits_backward()     ? WeightGradients::apart
                 : rewrites.weight_gradients ? WeightGradients::last
                                             : WeightGradients::beside),
        assembler_(step, device),
        sync_(assembler_, step, rewrites),
        trips_(micro_batches_) {}

  Workload build() && {
    const std::int64_t sequences = step_.workload.micro_batch.value_or(1);
    for (int micro = 0; micro < micro_batches_; ++micro) {
      const Batch batch{{sequences, step_.workload.tokens, step_.workload.tokens}};
      trips_[micro].strand = {site_of(0, micro), batch, micro, fmt::format("m{}.", micro)};
    }
    for (const Action& action : plan_.all_actions()) {
      if (action.kind == Action::forward) forward(action);
      if (action.kind == Action::backward) backward(action);
      if (action.kind == Action::weights) weight_gradients(action);
    }
    sync_.finish();
    Workload& workload = assembler_.workload();
    if (step_.parallel.sharding == Sharding::fsdp)
      for (const auto& [block, derived] : derived_) shard_weights(workload.blocks[block], step_.parallel);
    workload.keeps_results = false;
    return std::move(workload);
  }

 private:
  struct UnitRun {
    std::optional<std::uint32_t> input;  // the call before it
    std::vector<std::uint32_t> calls;    // the latest for each of its stops: forward, then backward
  };

  // A micro-batch's way there and back.
  struct Trip {
    MicroBatch strand;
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

  Site site_of(int chunk, int micro) const {
    const int ranks = step_.parallel.stage_ranks();
    return {plan_.stage_of(chunk, micro) * ranks, ranks, step_.workload.micro_batch.value_or(1)};
  }

  void arrive(MicroBatch& strand, int chunk, std::string_view way) {
    if (const Site here = site_of(chunk, strand.part); here != strand.site)
      assembler_.receive(strand, here, fmt::format("{}{}.", way, chunk));
  }

  void leave(MicroBatch& strand, int next, std::string_view way) {
    if (next >= 0 && next < plan_.chunks() && site_of(next, strand.part) != strand.site)
      assembler_.send(strand, site_of(next, strand.part), fmt::format("{}{}.", way, next));
  }

  // Known once its blocks are built, so the first forward pass is preceded by a dry one.
  const std::vector<Parameters>& parameters(int chunk, const MicroBatch& strand) {
    const auto [entry, is_new] = parameters_.try_emplace({chunk, strand.site.first});
    if (!is_new) return entry->second;
    const bool holds_both_ends = step_.parallel.pp == 1 || step_.parallel.pipeline == Pipeline::dualpipe;
    MicroBatch dry = strand;
    const std::size_t calls_before = calls().size();
    for (const Unit& unit : units_[chunk]) {
      const bool has_table_already = unit.front().build == loss_block && holds_both_ends;
      Parameters& count = entry->second.emplace_back();
      for (const LayerBlock& stop : unit) {
        const std::size_t block = calls()[assembler_.call(dry, stop)].block;
        count += parameters_of(blocks()[block], has_table_already ? "embedding" : "");
      }
    }
    calls().resize(calls_before);
    sync_.add_chunk(strand.site, entry->second);
    return entry->second;
  }

  void run_unit(MicroBatch& strand, const Unit& unit, UnitRun& run, Pass pass) {
    run.calls.clear();
    for (LayerBlock stop : unit) {
      if (pass == Pass::recompute) stop.prefix += "again.";
      run.calls.push_back(assembler_.call(strand, stop));
      calls().back().pass = pass;
    }
  }

  void forward(const Action& action) {
    Trip& trip = trips_[action.micro_batch];
    arrive(trip.strand, action.chunk, "to");
    const bool is_first_use = !parameters_.contains({action.chunk, trip.strand.site.first});
    sync_.with_weights(trip.strand, parameters(action.chunk, trip.strand),
                       {fmt::format("forward{}.", action.chunk), is_first_use}, [&](std::size_t index) {
                         run_unit(trip.strand, units_[action.chunk][index],
                                  trip.runs[action.chunk].emplace_back(UnitRun{trip.strand.last_call}), Pass::forward);
                       });
    leave(trip.strand, action.chunk + 1, "to");
  }

  const Derived& derived_from(const Call& forward) {
    if (const auto known = derived_.find(forward.block); known != derived_.end()) return known->second;
    Backward found = differentiate(blocks()[forward.block], forward.bindings.size(), placing_);
    blocks().push_back(std::move(found.graph));
    blocks().push_back(std::move(found.weights));
    return derived_[forward.block] = {blocks().size() - 2, blocks().size() - 1, std::move(found.saved),
                                      std::move(found.handed)};
  }

  static void bind(Call& call, const Backward::Links& links, std::uint32_t source) {
    for (const auto& [input, tensor] : links) call.bindings.push_back({input, source, tensor});
  }

  void backward_unit(MicroBatch& strand, const Unit& unit, UnitRun& run) {
    if (step_.workload.recompute == Recompute::full && unit.front().layer != no_repeat) {
      MicroBatch again = strand;
      again.last_call = run.input;
      run_unit(again, unit, run, Pass::recompute);
    }
    for (std::size_t stop = unit.size(); stop-- > 0;) {
      const Derived& derived = derived_from(calls()[run.calls[stop]]);
      assembler_.call(strand, unit[stop], derived.backward);
      calls().back().pass = Pass::backward;
      bind(calls().back(), derived.saved, run.calls[stop]);
      weights_to_come_[*strand.last_call] = &derived;
      run.calls[stop] = *strand.last_call;
    }
  }

  std::vector<Parameters> last_first(const Action& action, const MicroBatch& strand) {
    const std::vector<Parameters>& in_order = parameters(action.chunk, strand);
    return {in_order.rbegin(), in_order.rend()};
  }

  bool ends_accumulation(const Action& action) const {
    return action.micro_batch == micro_batches_ - 1 ||
           (step_.parallel.pipeline == Pipeline::dualpipe && action.micro_batch == micro_batches_ / 2 - 1);
  }

  void backward(const Action& action) {
    Trip& trip = trips_[action.micro_batch];
    arrive(trip.strand, action.chunk, "back");
    const std::vector<Parameters> counts = last_first(action, trip.strand);
    sync_.with_weights(trip.strand, counts, {fmt::format("backward{}.", action.chunk)}, [&](std::size_t index) {
      const std::size_t unit = counts.size() - 1 - index;
      backward_unit(trip.strand, units_[action.chunk][unit], trip.runs[action.chunk][unit]);
      if (!plan_.splits_backward())
        sync_.add_gradients(trip.strand.site, counts[index], ends_accumulation(action), unit == 0);
    });
    leave(trip.strand, action.chunk - 1, "back");
  }

  void weight_gradients(const Action& action) {
    MicroBatch strand = trips_[action.micro_batch].strand;
    strand.site = site_of(action.chunk, action.micro_batch);
    const std::vector<UnitRun>& runs = trips_[action.micro_batch].runs[action.chunk];
    for (std::size_t unit = runs.size(); unit-- > 0;) {
      for (std::size_t stop = runs[unit].calls.size(); stop-- > 0;) {
        const Derived& derived = *weights_to_come_[runs[unit].calls[stop]];
        strand.last_call.reset();
        assembler_.call(strand, units_[action.chunk][unit][stop], derived.weights);
        calls().back().pass = Pass::backward;
        bind(calls().back(), derived.handed, runs[unit].calls[stop]);
      }
      sync_.add_gradients(strand.site, parameters(action.chunk, strand)[unit], ends_accumulation(action), unit == 0);
    }
  }

  const ModelStep& step_;
  int micro_batches_;
  PipelinePlan plan_;
  std::vector<std::vector<Unit>> units_;
  WeightGradients placing_;
  Assembler assembler_;
  ReplicaSync sync_;
  std::vector<Trip> trips_;
  std::map<std::pair<int, Rank>, std::vector<Parameters>> parameters_;  // by chunk and site, for each unit
  std::map<std::size_t, Derived> derived_;                              // by forward block
  std::map<std::uint32_t, const Derived*> weights_to_come_;             // by backward call
};

}  // namespace

Workload training_workload(const ModelStep& step, const Cluster& cluster, const Rewrites& rewrites) {
  check_layout(step, cluster.device);
  Workload workload = Trainer(step, cluster.device, rewrites).build();
  workload.workspace = workspace_of(workload);
  workload.warnings = caveats_of(step);
  return workload;
}

}  // namespace streamsim
