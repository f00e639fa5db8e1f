#include "study/launch/launch.h"

#include <algorithm>
#include <cctype>

#include "frontends/model/training/training_variants.h"
#include "schedule/search/search_space.h"
#include "study/launch/launchers.h"

namespace streamsim::launch {
namespace {

std::set<Rewrite> rewrites_of(const ScheduleSpec& schedule, const ModelStep& step) {
  const std::vector<Rewrite> allowed = allowed_by(schedule, usual_rewrites(step));
  std::set<Rewrite> rewrites(allowed.begin(), allowed.end());
  for (const Rewrite rewrite : all_rewrites)
    if (schedule.rewrites && schedule.rewrites->applies(rewrite)) rewrites.insert(rewrite);
  if (step.workload.phase == Phase::train) {
    rewrites.erase(Rewrite::split_batch);
    rewrites.erase(Rewrite::fused_norms);
  } else {
    for (const Rewrite rewrite :
         {Rewrite::gradient_buckets, Rewrite::weight_gradients, Rewrite::prefetch, Rewrite::paired_passes})
      rewrites.erase(rewrite);
  }
  return rewrites;
}

// One step stands for a server whose limits admit just that batch.
ServingSpec serving_of_step(const Setup& setup, const ModelStep& step) {
  const WorkloadSpec& work = step.workload;
  const std::int64_t batch = ceil_div(work.batch, step.parallel.dp);
  const std::int64_t tokens = checked_product(batch, work.tokens, 1 + work.draft.depth);
  const BatchLimits usual = step.software.limits_on(setup.cluster.device);
  const BatchLimits limits = work.phase == Phase::decode ? BatchLimits{batch, std::max(tokens, usual.max_batch_tokens)}
                                                         : BatchLimits{usual.max_batch, tokens};
  return {.pools = {{setup.cluster, step.parallel, 1, limits.max_batch, limits.max_batch_tokens}},
          .memory_fraction = step.software.memory_fraction};
}

// Under dp, vLLM and TensorRT-LLM spread experts over all ranks, and the latter has no plain copies of a model.
Servers servers_of(const ModelStep& step, const ServingSpec& serving, std::size_t index) {
  const PoolSpec& pool = serving.pools[index];
  ParallelSpec parallel = pool.parallel;
  const bool has_experts = step.model.has(FeedForward::experts);
  if (!has_experts) {
    parallel.ep = 1;
    parallel.moe_tp = parallel.tp;
  }
  if (has_experts || step.software.launcher == Launcher::trtllm)
    parallel.dp = std::max(1, parallel.ep * parallel.moe_tp / parallel.tp);
  return {.pool = serving.pools.size() == 1 ? Servers::both : static_cast<Servers::Pool>(index + 1),
          .count = pool.replicas * std::max(1, pool.parallel.dp / parallel.dp),
          .parallel = parallel,
          .nodes = {pool.cluster.device, parallel.devices()},
          .max_batch = std::min(pool.max_batch, pool.max_batch_tokens),
          .max_batch_tokens = pool.max_batch_tokens,
          .host_cache = {serving.host_cache ? serving.host_cache->capacity.count / pool.parallel.devices() : 0},
          .device = serving.pools.front().cluster.device.name == serving.pools.back().cluster.device.name
                        ? ""
                        : pool.cluster.device.name};
}

// Why the stack cannot run the layout on these devices at all; else empty.
std::string_view obstacle_to(const ParallelSpec& parallel, const ModelStep& step) {
  if (parallel.cp > 1) return "context parallelism on devices of its own";
  if (step.software.launcher == Launcher::trtllm && step.model.has(FeedForward::experts) && parallel.tp > 1 &&
      parallel.ep * parallel.moe_tp > parallel.tp)
    return "attention that has both tp and dp";
  return "";
}

void choose_checkpoint(Deployment& deployment, Script& script) {
  const ModelSpec& model = deployment.step.model;
  const Precision& wanted = deployment.step.precision;
  const std::string& name = model.checkpoint.empty() ? model.name : model.checkpoint;
  deployment.checkpoint = shell_word(name.starts_with('-') ? "./" + name : name);
  const bool differs = bits_of(wanted.weights) != bits_of(model.precision.weights) ||
                       (is_narrow(wanted.weights) && (wanted.weights != model.precision.weights ||
                                                      wanted.activations != model.precision.activations));
  deployment.quantizes = differs && !is_narrow(model.precision.weights) && wanted.weights == DType::fp8 &&
                         wanted.activations == DType::fp8 && !wanted.experts_only && wanted.except.empty() &&
                         deployment.step.software.launcher != Launcher::trtllm;
  if (differs && !deployment.quantizes)
    script.comment(fmt::format("Replace {} by a checkpoint of it with {} weights and {} activations.",
                               deployment.checkpoint, name_of(wanted.weights), name_of(wanted.activations)));
  else if (model.checkpoint.empty())
    script.comment(fmt::format("Replace {} by the hub id or the folder of its checkpoint.", deployment.checkpoint));
  if (deployment.step.workload.draft.depth > 0)
    script.comment("Drafts come from the MTP layers of the checkpoint. Without those, name a draft model.");
  const bool other_cache = wanted.kv_cache != DType::fp8 && bits_of(wanted.kv_cache) != bits_of(wanted.base());
  script.lacks(other_cache, fmt::format("a cache in {}", name_of(wanted.kv_cache)));
}

void launch_servers(const ModelStep& step, const ServingSpec& serving, Script& script) {
  Deployment deployment{step, serving};
  for (std::size_t index = 0; index < serving.pools.size(); ++index)
    deployment.pools.push_back(servers_of(step, serving, index));
  choose_checkpoint(deployment, script);
  for (const PoolSpec& pool : serving.pools) {
    script.lacks(pool.parallel.sequence_parallel && pool.parallel.tp > 1, "sequence_parallel");
    script.lacks(!pool.parallel.stage_layers.empty(), "stage_layers");
    script.lacks(pool.parallel.order != usual_order, "the order of ranks");
  }
  const Launcher launcher = step.software.launcher;
  (launcher == Launcher::vllm     ? launch_vllm
   : launcher == Launcher::sglang ? launch_sglang
                                  : launch_trtllm)(deployment, script);
}

std::string variable_of(const Servers& servers) {
  std::string name(servers.name());
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  return name;
}

}  // namespace

void note_round_robin(const Deployment& deployment, Script& script) {
  const Router router = deployment.serving.router;
  const bool has_choice = std::ranges::any_of(deployment.pools, [](const Servers& each) { return each.count > 1; });
  script.lacks(has_choice && router != Router::round_robin,
               fmt::format("a {} router (set workload.router to round_robin to simulate this one)",
                           spelled(router, router_names)));
}

Words Servers::hosts(std::string_view before, std::string_view after) const {
  Words words;
  for (int index = 1; index <= count; ++index)
    words.push_back(fmt::format("{}${}_{}{}", before, variable_of(*this), index, after));
  return words;
}

std::string Servers::heading() const {
  std::string text =
      fmt::format("Start {} on {}", counted(count, pool == both ? "server" : std::string(name()) + " server"),
                  counted(parallel.devices(), device.empty() ? "device" : device + " device"));
  if (count > 1) text += " each";
  if (nodes.count > 1) text += fmt::format(", over {} nodes", nodes.count);
  if (has_router()) text += ". Servers that share a host need their own CUDA_VISIBLE_DEVICES and ports";
  return text + ".";
}

}  // namespace streamsim::launch

namespace streamsim {

Words launch_lines(const Scenario& scenario) {
  const ModelStep* step = find_model_step(scenario);
  if (step == nullptr || step->workload.scope != Scope::model) return {};
  const Launcher launcher = step->software.launcher;
  if (launcher == Launcher::none || (launcher == Launcher::megatron) != is_training(scenario)) return {};
  launch::Script script(launch::rewrites_of(scenario.schedule, *step));
  if (launcher == Launcher::megatron) {
    launch::launch_megatron(scenario, *step, script);
    return std::move(script).finish();
  }
  const ServingSpec serving = step->serving ? *step->serving : launch::serving_of_step(scenario, *step);
  for (const PoolSpec& pool : serving.pools)
    if (const std::string_view obstacle = launch::obstacle_to(pool.parallel, *step); !obstacle.empty())
      return {fmt::format("# No command of {} is known for {}.", spelled(launcher, launcher_names), obstacle)};
  launch::launch_servers(*step, serving, script);
  return std::move(script).finish();
}

}  // namespace streamsim
