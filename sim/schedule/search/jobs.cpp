#include "schedule/search/jobs.h"

#include <fmt/core.h>

#include "core/error.h"
#include "graph/passes/fusion.h"
#include "graph/passes/overlap.h"
#include "graph/passes/packing.h"

namespace streamsim {

std::optional<Job> make_job(const Setup& setup, const SearchSpace& space, const Rewrites& rewrites) {
  const Cluster& cluster = setup.cluster;
  const TimingModel& timing = *space.timing;
  std::optional<Workload> made = space.build(rewrites);
  if (!made) return {};
  Workload& workload = *made;
  fuse_kernels(workload, space.fusion, [&](const Operator& op) { return timing.is_timed_apart(op); });
  if (setup.schedule.pack_collectives) pack_collectives(workload);
  if (rewrites.fused_collectives && !fuse_collectives(workload)) return {};
  if (rewrites.chunks > 1 && !cut_into_chunks(workload, rewrites.chunks)) return {};
  if (rewrites != Rewrites{} && task_count(workload) > limits::tasks) return {};

  constexpr std::int64_t instances_worth_a_guess = 1'000'000;
  Job job = unpriced_job(std::move(workload), cluster, instances_worth_a_guess);
  job.rules = timing.rules(setup.schedule.sync_overhead);
  job.timing = space.timing;
  return repriced(std::move(job), {rewrites.comm_sms});
}

Job written_job(const Setup& setup, const SearchSpace& space) {
  const Device& device = setup.cluster.device;
  if (setup.schedule.rewrites && setup.schedule.rewrites->comm_sms >= device.sms)
    throw ScenarioError("schedule.rewrites.comm_sms",
                        fmt::format("comm_sms must leave some of the {} SMs of {}", device.sms, device.name));
  if (std::optional<Job> job = make_job(setup, space, setup.schedule.rewrites.value_or(Rewrites{})))
    return std::move(*job);
  throw ScenarioError(setup.schedule.program.empty() ? "schedule.rewrites" : "schedule.program",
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

Job repriced(Job job, const CostOptions& options) {
  job.costs = std::make_shared<const CostTable>(*job.graph, *job.timing, options);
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
