#include "study/plan/step_estimate.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "engine/engine.h"
#include "frontends/model/model_frontend.h"
#include "frontends/model/parallel/layout.h"
#include "frontends/model/spec/model_step.h"
#include "frontends/model/training/data_parallel.h"
#include "frontends/model/training/pipeline.h"
#include "schedule/policies/policies.h"
#include "schedule/search/jobs.h"
#include "schedule/synchronise.h"

namespace streamsim {
namespace {

// The search gets one rewriting, the likeliest, as a long step's does.
Result few_layers(const Setup& setup, const ModelStep& step) {
  SearchSpace space = model_space(setup, step);
  space.variants = [all = space.variants](const ScheduleSpec& schedule, const std::vector<Rewrite>& allowed,
                                          std::int64_t /*trials*/) { return all(schedule, allowed, 1); };
  return search_result(setup, space, {});
}

Time stalls_of(const Result& result) {
  const std::map<Channel, Time>& exposed = result.breakdown.exposed_by_channel;
  return result.breakdown.host_bound + (exposed.contains(Channel::data) ? exposed.at(Channel::data) : Time{});
}

// A second micro-batch tells what each costs from what the step costs once.
PartCost measured(const Setup& setup, ModelStep step, std::vector<int> layers) {
  step.model.layers = std::move(layers);
  step.workload.batch = step.parallel.dp * step.workload.micro_batch.value_or(1);
  const Result one = few_layers(setup, step);
  step.workload.batch *= 2;
  const Result two = few_layers(setup, step);
  const double micro_batch_s = seconds(two.makespan() - one.makespan());
  const double stall_s = seconds(stalls_of(two) - stalls_of(one));
  return {micro_batch_s - stall_s,
          stall_s,
          seconds(one.makespan()) - micro_batch_s,
          (one.memory.peak() - one.memory.activations).real(),
          one.memory.activations.real(),
          one.memory.optimizer.real() / optimizer_numbers(step)};
}

std::vector<PartCost> chunk_costs(const ModelStep& step, const Profile& profile) {
  const int chunks = step.parallel.pp * step.parallel.vpp;
  const std::vector<int> bounds = stage_bounds(step, chunks);
  std::vector<PartCost> costs(chunks);
  for (int chunk = 0; chunk < chunks; ++chunk)
    for (int layer = bounds[chunk]; layer < bounds[chunk + 1]; ++layer)
      costs[chunk].add(profile[step.model.layers[layer]]);
  // The two ends have equal tables to gather and reduce, but the arithmetic and the logits are the loss's.
  const PartCost& ends = profile.back();
  costs.front().add({0, ends.stall_s / 2, ends.step_s / 2, ends.state_bytes / 2, 0, ends.own_gradient_bytes / 2});
  costs.back().add({ends.micro_batch_s, ends.stall_s / 2, ends.step_s / 2, ends.state_bytes / 2, ends.activation_bytes,
                    ends.own_gradient_bytes / 2});
  return costs;
}

// Once the pipeline is full, each further micro-batch adds no memory, and at least its share of the busiest stage's
// time.
int enough_to_fill(const ModelStep& step) {
  const int all = micro_batch_count(step);
  return step.parallel.pipeline == Pipeline::gpipe ? all : std::min(all, 2 * step.parallel.pp);
}

// The time of its passes, and of the sends that it stops for.
Time busiest_stage(const Problem& problem) {
  const TaskGraph& graph = problem.graph();
  std::vector<Time> busy(problem.job.folding->ranks().size());
  for (TaskId task = 0; task < graph.size(); ++task)
    if (graph.op(task).launch_order == LaunchOrder::holds && graph.call(task).pass != Pass::update)
      busy[graph.placement(task).ranks().front()] += problem.durations[task];
  return std::ranges::max(busy);
}

}  // namespace

ModelStep one_stage(ModelStep step, bool replicas) {
  ParallelSpec& parallel = step.parallel;
  parallel.pp = parallel.vpp = 1;
  parallel.pipeline = Pipeline::one_f_one_b;
  parallel.stage_layers.clear();
  if (replicas) return step;
  const int regrouped = std::lcm(std::lcm(parallel.mlp_tp, parallel.lm_head_tp), parallel.ep * parallel.moe_tp);
  parallel.dp = regrouped / std::gcd(regrouped, parallel.tp * parallel.cp);
  parallel.sharding = Sharding::none;
  parallel.shard_group.reset();
  return step;
}

Profile profile_of(Scenario scenario, const ModelStep& stage) {
  constexpr int added = 2;
  scenario.cluster.devices = stage.parallel.devices();
  scenario.cluster.stragglers.clear();
  scenario.cluster.device.capacity = {std::numeric_limits<std::int64_t>::max() / 2};
  scenario.schedule.memory_cap.reset();
  scenario.schedule.effort = Effort::quick;

  std::vector<int> kinds(stage.model.kinds.size());
  std::iota(kinds.begin(), kinds.end(), 0);
  const PartCost smallest = measured(scenario, stage, kinds);
  PartCost ends = smallest;
  Profile profile;
  for (const int kind : kinds) {
    std::vector<int> layers = kinds;
    layers.insert(layers.end(), added, kind);
    PartCost& layer = profile.emplace_back();
    layer.add(measured(scenario, stage, std::move(layers)), 1.0 / added);
    layer.add(smallest, -1.0 / added);
    ends.add(layer, -1);
  }
  profile.push_back(ends);
  return profile;
}

StepEstimate bound_step(const ModelStep& step, const Profile& profile, bool replicas) {
  const ParallelSpec& parallel = step.parallel;
  const bool is_dual = parallel.pipeline == Pipeline::dualpipe;
  const PipelinePlan plan(parallel, enough_to_fill(step));
  const std::vector<PartCost> chunks = chunk_costs(step, profile);
  const std::vector<PartCost> stages = stage_costs(parallel, chunks);
  // A stage's first micro-batch comes through the stages before it, and its last goes back through them unless the
  // weights' gradients fill that time.
  std::vector<double> waits_s{0};
  for (int stage = 0; stage < parallel.pp; ++stage)
    waits_s.push_back(waits_s.back() +
                      chunks[stage].micro_batch_s * (plan.splits_backward() ? forward_share(step) : 1));
  const int through_a_chunk = micro_batch_count(step) / (is_dual ? 2 : 1);
  double time_s = 0;
  for (int stage = 0; stage < parallel.pp; ++stage) {
    const double once_s = replicas ? std::max(0.0, stages[stage].step_s) : 0;
    const double wait_s = waits_s[is_dual ? std::min(stage, parallel.pp - 1 - stage) : stage];
    const double stalls_s = stages[stage].stall_s * through_a_chunk;
    time_s = std::max(time_s, stages[stage].micro_batch_s * through_a_chunk + std::max(wait_s, stalls_s + once_s));
  }
  double bytes = replicas ? stages.front().state_bytes : 0;
  for (const Action& action : plan.actions_of(0)) {
    if (action.kind != Action::forward) break;
    bytes += chunks[action.chunk].activation_bytes;
  }
  return {from_seconds(time_s), {checked_round(bytes)}};
}

StepEstimate estimate_step(const ModelStep& step, const Setup& setup, const Profile& with_replicas) {
  const std::vector<PartCost> chunks = chunk_costs(step, with_replicas);
  const int built = enough_to_fill(step);
  const Cluster cluster{setup.cluster.device, step.parallel.pp};
  Job job = unpriced_job(coarse_step(step, cluster.device, chunks, built), cluster);
  // The profile's times already hold the contention, the host and the scenario's overrides.
  job.timing = std::make_shared<const TimingModel>(cluster.device, TimingSpec{setup.timing.estimator, Contention::none},
                                                   SoftwareTiming{.collective_speed = step.software.collective_speed});
  job.rules = job.timing->rules(setup.schedule.sync_overhead);
  const Problem problem(repriced(std::move(job), {}), {});
  const Timeline timeline = execute(problem.job, synchronise(problem.job, schedule_by(Policy::roles, problem, false)));

  const std::vector<PartCost> stages = stage_costs(step.parallel, chunks);
  StepEstimate estimate{timeline.makespan};
  for (const MemoryUse& memory : memory_of_each(problem.job, timeline, {}))
    estimate.memory = std::max(estimate.memory, memory.peak() + Bytes{checked_round(stages[memory.rank].state_bytes)});
  estimate.time += busiest_stage(problem).scaled(static_cast<double>(micro_batch_count(step) - built) / built);
  estimate.time = std::max(estimate.time, bound_step(step, with_replicas, true).time);
  return estimate;
}

}  // namespace streamsim
