#include "schedule/search/jobs.h"

#include <fmt/core.h>

#include "core/error.h"
#include "frontends/graph/hand_written.h"
#include "frontends/model/software_timing.h"
#include "frontends/model/training/training.h"
#include "frontends/model/transformer.h"
#include "frontends/replay/replay_search.h"
#include "graph/passes/fusion.h"
#include "graph/passes/overlap.h"
#include "graph/passes/packing.h"

namespace streamsim {

namespace {

std::optional<Workload> make_workload(const Scenario& scenario, const HostModel& host, const Rewrites& rewrites) {
  const auto* step = std::get_if<ModelStep>(&scenario.source);
  if (is_training(scenario)) {
    if (rewrites.split_batch > 1) return {};
    return training_workload(*step, scenario.cluster, host, rewrites);
  }
  if (rewrites.gradient_buckets > Bytes{} || rewrites.weight_gradients || rewrites.prefetch) return {};
  if (rewrites.split_batch > 1 && (!step || !can_split(*step, rewrites.split_batch))) return {};
  if (!step) return hand_written_workload(std::get<GraphSpec>(scenario.source), scenario.cluster);
  return transformer_workload(*step, scenario.cluster, host, rewrites.split_batch);
}

}  // namespace

TimingModel timing_of(const Scenario& scenario) {
  const auto* step = std::get_if<ModelStep>(&scenario.source);
  return {scenario.cluster.device, scenario.timing, step ? software_timing(*step) : SoftwareTiming{}};
}

std::optional<Job> make_job(const Scenario& scenario, const Rewrites& rewrites) {
  const Cluster& cluster = scenario.cluster;
  const TimingModel timing = timing_of(scenario);
  std::optional<Workload> made = make_workload(scenario, timing.host(), rewrites);
  if (!made) return {};
  Workload& workload = *made;
  fuse_kernels(workload, fusion_of(scenario), [&](const Operator& op) { return timing.is_timed_apart(op); });
  if (scenario.schedule.pack_collectives) pack_collectives(workload);
  if (rewrites.fused_collectives && !fuse_collectives(workload)) return {};
  if (rewrites.chunks > 1 && !cut_into_chunks(workload, rewrites.chunks)) return {};
  if (rewrites != Rewrites{} && task_count(workload) > limits::tasks) return {};

  constexpr std::int64_t instances_worth_a_guess = 1'000'000;
  Job job = unpriced_job(std::move(workload), cluster, instances_worth_a_guess);
  job.rules = timing.rules(scenario.schedule.sync_overhead);
  job.costs = std::make_shared<const CostTable>(*job.graph, timing, CostOptions{rewrites.comm_sms});
  return job;
}

Job written_job(const Scenario& scenario) {
  if (ReplayFacts unused; is_replay(scenario)) return replay_job(scenario, unused);
  const Device& device = scenario.cluster.device;
  if (scenario.schedule.rewrites && scenario.schedule.rewrites->comm_sms >= device.sms)
    throw ScenarioError("schedule.rewrites.comm_sms",
                        fmt::format("comm_sms must leave some of the {} SMs of {}", device.sms, device.name));
  if (std::optional<Job> job = make_job(scenario, scenario.schedule.rewrites.value_or(Rewrites{})))
    return std::move(*job);
  throw ScenarioError(scenario.schedule.program.empty() ? "schedule.rewrites" : "schedule.program",
                      "these rewrites do not apply: split_batch needs inference with that many sequences or tokens, "
                      "gradient_buckets, weight_gradients and prefetch need training, and "
                      "chunks and fused_collectives need a sized matmul whose result only a collective reads");
}

Job unpriced_job(Workload workload, const Cluster& cluster, std::int64_t guess_above) {
  Job job{std::make_shared<const TaskGraph>(std::move(workload))};
  job.folding = std::make_shared<const RankFolding>(
      *job.graph, cluster, rank_classes(job.graph->workload().placements, cluster.devices), true, guess_above);
  return job;
}

Job repriced(Job job, const Scenario& scenario, const CostOptions& options) {
  job.costs = std::make_shared<const CostTable>(*job.graph, timing_of(scenario), options);
  if (options.uniform_slowdown) job.rules = {job.rules.sync_overhead, Contention::shared, *options.uniform_slowdown};
  return job;
}

Job refolded(Job job, const Cluster& cluster, const Program& program, bool fold) {
  std::vector<Ranks> classes;
  for (const RankProgram& part : program.parts) classes.push_back(part.ranks);
  job.folding = std::make_shared<const RankFolding>(*job.graph, cluster, std::move(classes), fold);
  return job;
}

}  // namespace streamsim
