#include "study/plan/step_estimate.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "frontends/model/model_frontend.h"
#include "frontends/model/parallel/layout.h"
#include "frontends/model/spec/model_step.h"
#include "frontends/model/training/data_parallel.h"
#include "frontends/model/training/pipeline.h"

namespace streamsim {
namespace {

void add(PartCost& sum, const PartCost& part, double times = 1) {
  sum.micro_batch_s += times * part.micro_batch_s;
  sum.step_s += times * part.step_s;
  sum.state_bytes += times * part.state_bytes;
  sum.activation_bytes += times * part.activation_bytes;
  sum.own_gradient_bytes += times * part.own_gradient_bytes;
}

// A second micro-batch tells what each costs from what the step costs once.
PartCost measured(const Setup& setup, ModelStep step, std::vector<int> layers) {
  step.model.layers = std::move(layers);
  step.workload.batch = step.parallel.dp * step.workload.micro_batch.value_or(1);
  const Result one = simulate_step(setup, step);
  step.workload.batch *= 2;
  const double micro_batch_s = seconds(simulate_step(setup, step).makespan() - one.makespan());
  return {micro_batch_s, seconds(one.makespan()) - micro_batch_s, (one.memory.peak() - one.memory.activations).real(),
          one.memory.activations.real(), one.memory.optimizer.real() / optimizer_numbers(step)};
}

std::vector<PartCost> chunk_costs(const ModelStep& step, const Profile& profile, int chunks) {
  const std::vector<int> bounds = stage_bounds(step, chunks);
  std::vector<PartCost> costs(chunks);
  for (int chunk = 0; chunk < chunks; ++chunk)
    for (int layer = bounds[chunk]; layer < bounds[chunk + 1]; ++layer)
      add(costs[chunk], profile[step.model.layers[layer]]);
  // The two ends have equal tables, but the arithmetic and the logits are the loss's.
  const PartCost& ends = profile.back();
  add(costs.front(), {0, ends.step_s / 2, ends.state_bytes / 2, 0, ends.own_gradient_bytes / 2});
  add(costs.back(),
      {ends.micro_batch_s, ends.step_s / 2, ends.state_bytes / 2, ends.activation_bytes, ends.own_gradient_bytes / 2});
  return costs;
}

double between_stages_s(const ParallelSpec& parallel, const Device& device, double bytes) {
  if (parallel.pp == 1 || device.tiers.empty()) return 0;
  const auto joins_stages = [&](const Tier& tier) { return tier.devices >= parallel.devices(); };
  const Tier& tier = *std::find_if(device.tiers.begin(), device.tiers.end() - 1, joins_stages);
  return bytes / tier.rate().per_second + seconds(tier.latency);
}

double hop_s(const ModelStep& step, const Device& device) {
  const Bytes bytes = bytes_of(checked_product(step.workload.micro_batch.value_or(1), step.workload.tokens,
                                               step.model.hidden * step.model.residual_streams),
                               step.precision.base());
  return between_stages_s(step.parallel, device, bytes.real() / (step.parallel.tp * step.parallel.cp));
}

struct PipelineStage {
  double clock_s = 0;
  double busy_s = 0;
  double held_bytes = 0;
  double peak_bytes = 0;
  std::set<int> chunks;
};

// A backward pass takes twice the forward's time, and half of it is the weights' gradients.
std::vector<PipelineStage> walk(const ModelStep& step, const std::vector<PartCost>& costs, int micro_batches,
                                double hop) {
  const PipelinePlan plan(step.parallel, micro_batches);
  const Action::Kind last_use = plan.splits_backward() ? Action::weights : Action::backward;
  std::vector<PipelineStage> stages(step.parallel.pp);
  std::vector<double> ready_s(micro_batches);
  for (const Action& action : plan.all_actions()) {
    PipelineStage& stage = stages[plan.stage_of(action.chunk, action.micro_batch)];
    const PartCost& cost = costs[action.chunk];
    const double time = cost.micro_batch_s / 3 * (action.kind == Action::backward && last_use == action.kind ? 2 : 1);
    if (action.kind != Action::weights) stage.clock_s = std::max(stage.clock_s, ready_s[action.micro_batch]);
    stage.clock_s += time;
    stage.busy_s += time;
    if (action.kind != Action::weights) ready_s[action.micro_batch] = stage.clock_s + hop;
    if (action.kind == Action::forward) stage.held_bytes += cost.activation_bytes;
    if (action.kind == last_use) stage.held_bytes -= cost.activation_bytes;
    stage.peak_bytes = std::max(stage.peak_bytes, stage.held_bytes);
    if (action.micro_batch == 0 || action.micro_batch == micro_batches - 1) stage.chunks.insert(action.chunk);
  }
  return stages;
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
    add(layer, measured(scenario, stage, std::move(layers)), 1.0 / added);
    add(layer, smallest, -1.0 / added);
    add(ends, layer, -1);
  }
  profile.push_back(ends);
  return profile;
}

StepEstimate estimate_step(const ModelStep& step, const Device& device, const Profile& profile, bool replicas) {
  // Once the pipeline is full, each further micro-batch adds the slowest stage's time and no memory.
  const ParallelSpec& parallel = step.parallel;
  const int all = micro_batch_count(step);
  const int walked = parallel.pipeline == Pipeline::gpipe ? all : std::min(all, 2 * parallel.pp);
  const std::vector<PartCost> costs = chunk_costs(step, profile, parallel.pp * parallel.vpp);
  double first_s = 0;
  double busiest_s = 0;
  double bytes = 0;
  for (const PipelineStage& stage : walk(step, costs, walked, hop_s(step, device))) {
    PartCost own;
    if (replicas)
      for (const int chunk : stage.chunks) add(own, costs[chunk]);
    if (parallel.pipeline == Pipeline::dualpipe)
      own.step_s += between_stages_s(parallel, device, own.own_gradient_bytes);
    first_s = std::max(first_s, stage.clock_s + std::max(0.0, own.step_s));
    busiest_s = std::max(busiest_s, stage.busy_s);
    bytes = std::max(bytes, stage.peak_bytes + own.state_bytes);
  }
  return {from_seconds(first_s + busiest_s * (all - walked) / walked), {checked_round(bytes)}};
}

}  // namespace streamsim
