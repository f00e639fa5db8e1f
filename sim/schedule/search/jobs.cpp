#include "schedule/search/jobs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include "core/error.h"
#include "core/text.h"
#include "graph/passes/fused_norms.h"
#include "graph/passes/fusion.h"
#include "graph/passes/overlap.h"
#include "graph/passes/packing.h"

namespace streamsim {
namespace {

// A saved stream program may be for a graph in which fused_collectives joined only the all-reduces.
bool names_unfused_operators(const ScheduleSpec& schedule, const Workload& fused) {
  std::set<std::string> joined;
  for (const Call& call : fused.calls)
    for (const Operator& op : fused.blocks[call.block].operators)
      if (op.kind == OpKind::all_gather_matmul || op.kind == OpKind::matmul_reduce_scatter)
        joined.insert(call.prefix + op.name);
  return !joined.empty() &&
         std::ranges::none_of(schedule.program, [&](const StepSpec& step) { return joined.contains(step.target); });
}

bool fuse_collectives_for(const ScheduleSpec& schedule, Workload& workload) {
  if (schedule.program.empty()) return fuse_collectives(workload);
  Workload fused = workload;
  fuse_collectives(fused);
  return fuse_collectives(workload, names_unfused_operators(schedule, fused));
}

std::string conditions_of(const Rewrites& rewrites) {
  Words conditions;
  const auto add = [&](bool is_asked_for, const char* condition) {
    if (is_asked_for) conditions.emplace_back(condition);
  };
  add(rewrites.split_batch > 1, "split_batch needs inference with that many sequences or tokens");
  add(rewrites.across_layers, "across_layers needs split_batch and 'scope: layer'");
  add(rewrites.chunks > 1 || rewrites.fused_collectives,
      "chunks and fused_collectives need a sized matmul next to its collective");
  add(rewrites.fused_norms, "fused_norms needs inference with a norm after an all-reduce");
  add(rewrites.gradient_buckets > Bytes{} || rewrites.weight_gradients || rewrites.prefetch,
      "gradient_buckets, weight_gradients and prefetch need training");
  add(rewrites.paired_passes,
      "paired_passes needs training under 1f1b or dualpipe, with two micro-batches or an even number of sequences in "
      "one");
  return join(conditions, "; ");
}

}  // namespace

std::optional<Job> make_job(const Setup& setup, const SearchSpace& space, const Rewrites& rewrites) {
  const Cluster& cluster = setup.cluster;
  const TimingModel& timing = *space.timing;
  std::optional<Workload> made = space.build(rewrites);
  if (!made) return {};
  Workload& workload = *made;
  if (rewrites.fused_norms && !fuse_norms(workload)) return {};
  fuse_kernels(workload, space.fusion, [&](const Operator& op) { return timing.is_timed_apart(op); });
  if (setup.schedule.pack_collectives) pack_collectives(workload);
  if (rewrites.fused_collectives && !fuse_collectives_for(setup.schedule, workload)) return {};
  if (rewrites.chunks > 1 && !cut_into_chunks(workload, rewrites.chunks)) return {};
  if (rewrites != Rewrites{} && task_count(workload) > limits::tasks) return {};

  constexpr std::int64_t instances_worth_a_guess = 1'000'000;
  Job job = unpriced_job(std::move(workload), cluster, instances_worth_a_guess);
  job.rules = timing.rules(setup.schedule.sync_overhead);
  job.timing = space.timing;
  return repriced(std::move(job), cost_options(rewrites));
}

Job written_job(const Setup& setup, const SearchSpace& space) {
  const Device& device = setup.cluster.device;
  if (setup.schedule.rewrites && setup.schedule.rewrites->comm_sms >= device.sms)
    throw ScenarioError("schedule.rewrites.comm_sms",
                        fmt::format("comm_sms must leave some of the {} SMs of {}", device.sms, device.name));
  if (std::optional<Job> job = make_job(setup, space, setup.schedule.rewrites.value_or(Rewrites{})))
    return std::move(*job);
  throw ScenarioError(setup.schedule.program.empty() ? "schedule.rewrites" : "schedule.program",
                      "these rewrites do not apply: " + conditions_of(*setup.schedule.rewrites));
}

Job unpriced_job(Workload workload, const Cluster& cluster, std::int64_t guess_above) {
  Job job{std::make_shared<const TaskGraph>(std::move(workload))};
  job.folding = std::make_shared<const RankFolding>(
      *job.graph, cluster, rank_classes(job.graph->workload().placements, cluster.devices), true, guess_above);
  return job;
}

Job repriced(Job job, const CostOptions& options) {
  job.costs = std::make_shared<const CostTable>(*job.graph, *job.timing, options);
  if (options.uniform_slowdown) {
    job.rules.contention = Contention::shared;
    job.rules.compute_slowdown = *options.uniform_slowdown;
    job.rules.comm_slowdown = 1;
  }
  return job;
}

Job refolded(Job job, const Cluster& cluster, const Program& program, bool fold) {
  std::vector<Ranks> classes;
  for (const RankProgram& part : program.parts) classes.push_back(part.ranks);
  job.folding = std::make_shared<const RankFolding>(*job.graph, cluster, std::move(classes), fold);
  return job;
}

}  // namespace streamsim
