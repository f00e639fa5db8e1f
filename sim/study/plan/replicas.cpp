#include "study/plan/replicas.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "frontends/model/spec/model_step.h"
#include "frontends/model/transformer.h"
#include "serving/requests.h"
#include "serving/step_simulator.h"

namespace streamsim {
namespace {

ReplicaSpeed speed_of(const Scenario& replica, const ReplicaConfig& config) {
  constexpr std::int64_t full_step = 8192;
  constexpr std::int64_t many = 128;
  const StepSimulator times(replica, model_step(replica));
  const Traffic& traffic = config.traffic;
  const double groups = config.pool.parallel.dp * config.pool.parallel.pp;  // each has a batch of its own in flight
  const std::int64_t length = std::min(full_step, checked_round(traffic.input));
  const std::int64_t prompts = full_step / length;
  const double prefill_s = seconds(times.simulated(Phase::prefill, prompts, length, 0).makespan());
  const double yield = tokens_yielded(model_step(replica).workload);
  const double step_s = seconds(times.simulated(Phase::decode, 1, 1, traffic.shortest).makespan()) / yield;
  const Result crowd = times.simulated(Phase::decode, many, 1, checked_round(traffic.input + traffic.output / 2));
  const double room = room_to_grow(crowd.memories);
  return {prefill_s / static_cast<double>(prompts * length) / groups, step_s,
          std::max(0.0, seconds(crowd.makespan()) / yield - step_s) / (many - 1) / groups,
          std::max(1.0, std::floor(room * many) * config.pool.parallel.dp)};
}

Scenario one_replica(Scenario scenario, const PoolSpec& pool) {
  scenario.cluster = pool.cluster;
  ModelStep step = model_step(scenario);
  step.parallel = pool.parallel;
  return with_step(std::move(scenario), std::move(step));
}

}  // namespace

Traffic traffic_of(const ModelStep& step) {
  std::vector<ServedRequest> requests = make_requests(step.serving->requests, limits::size);
  std::erase_if(requests, [&](const ServedRequest& request) {
    return step.model.max_positions && request.input_tokens + request.output_tokens > *step.model.max_positions;
  });
  if (requests.empty()) return {};
  double input = 0;
  double output = 0;
  double shared = 0;
  std::unordered_set<std::int64_t> blocks;
  for (const ServedRequest& request : requests) {
    input += static_cast<double>(request.input_tokens);
    output += static_cast<double>(request.output_tokens);
    for (const std::int64_t block : request.prefix_blocks)
      if (step.serving->prefix_cache && !blocks.insert(block).second)
        shared += static_cast<double>(step.serving->requests.block_tokens);
  }
  const auto count = static_cast<double>(requests.size());
  const double span_s = seconds(requests.back().arrival);
  return {span_s > 0 && !step.serving->requests.concurrency ? count / span_s : 0,
          input / count,
          output / count,
          std::max(0.0, 1 - shared / input),
          std::ranges::min(requests, {}, &ServedRequest::input_tokens).input_tokens,
          std::ssize(requests)};
}

double ReplicaConfig::decode_s(double sequences) const {
  return (traffic.output - 1) * (speed.sequence_s + speed.step_s / sequences);
}

double ReplicaConfig::sequences_within(std::optional<Time> tpot) const {
  if (!tpot || speed.sequence_s == 0) return speed.most_sequences;
  return std::clamp((seconds(*tpot) - speed.step_s) / speed.sequence_s, 1.0, speed.most_sequences);
}

std::string section_of(PoolRole role) {
  if (role == PoolRole::both) return "workload";
  return role == PoolRole::prefill ? "workload.pools.prefill" : "workload.pools.decode";
}

void ReplicaFinder::add_configs(PoolRole role, std::size_t start, const Combination& settings,
                                std::vector<ReplicaConfig>& configs, std::vector<Scenario>& replicas) {
  const Document document = evaluator_.with(settings);
  Combination placeholders;  // so that each pool is there while one is looked at
  for (const PoolRole each : {PoolRole::prefill, PoolRole::decode})
    if (role != PoolRole::both && !document.find(section_of(each)))
      placeholders.push_back(setting_of(section_of(each) + ".replicas", 1));
  const Scenario outline = outline_of(document.with_values(placeholders));
  const auto& step = model_step(outline);
  const ModelFacts facts = facts_of(step.model);
  const Traffic traffic = traffic_of(step);
  const std::size_t index = role == PoolRole::decode ? 1 : 0;
  const std::string section = role == PoolRole::both ? "parallel" : section_of(role) + ".parallel";

  for (Combination& layout : replica_layouts(document, one_replica(outline, step.serving->pools[index]), section)) {
    const std::optional<Scenario> scenario = evaluator_.load(joined(joined(settings, placeholders), layout));
    if (!scenario) continue;
    const PoolSpec& pool = model_step(*scenario).serving->pools[index];
    const double cost = evaluator_.cost_of(pool.cluster.device, pool.parallel.devices());
    Scenario replica = one_replica(*scenario, pool);
    if (const auto failure = why_it_cannot_load(replica, facts)) {
      evaluator_.reject(joined(settings, layout), failure->rejection, failure->reason);
      continue;
    }
    configs.push_back({start, std::move(layout), pool, traffic, {}, cost});
    replicas.push_back(std::move(replica));
  }
}

std::vector<ReplicaConfig> ReplicaFinder::configs_for(PoolRole role) {
  const std::vector<Combination> starts = evaluator_.starts();
  std::vector<ReplicaConfig> configs;
  std::vector<Scenario> replicas;
  for (std::size_t start = 0; start < starts.size(); ++start)
    add_configs(role, start, starts[start], configs, replicas);

  const auto key_of = [](const ReplicaConfig& config) {
    const ParallelSpec& p = config.pool.parallel;
    return fmt::format("{} {} {} {} {} {} {}", config.start, p.tp, p.cp, p.dp, p.pp, p.ep,
                       config.pool.cluster.device.name);
  };
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; i < configs.size(); ++i)
    if (!speeds_.contains(key_of(configs[i]))) missing.push_back(i);
  const auto found = evaluator_.map<ReplicaSpeed>(
      missing.size(), [&](std::size_t i) { return speed_of(replicas[missing[i]], configs[missing[i]]); });

  std::vector<ReplicaConfig> able;
  for (std::size_t i = 0, next = 0; i < configs.size(); ++i) {
    ReplicaConfig& config = configs[i];
    Expected<ReplicaSpeed>& speed = speeds_[key_of(config)];
    if (next < missing.size() && missing[next] == i) speed = found[next++];
    if (speed.error) {
      evaluator_.reject(joined(starts[config.start], config.settings), RejectReason::impossible, speed.error->cause);
      continue;
    }
    config.speed = speed.value;
    able.push_back(std::move(config));
  }
  return able;
}

}  // namespace streamsim
