#include "study/plan/plan_replicas.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "serving/requests.h"
#include "serving/step_times.h"
#include "study/executor/parallel_map.h"

namespace streamsim {
namespace {

Pace pace_of(const Scenario& replica, const ReplicaConfig& config) {
  constexpr std::int64_t full_step = 8192;
  constexpr std::int64_t many = 128;
  const StepTimes times(replica);
  const Traffic& traffic = config.traffic;
  const double groups = config.pool.parallel.dp * config.pool.parallel.pp;  // each has a batch of its own in flight
  const std::int64_t length = std::min(full_step, checked_round(traffic.input));
  const std::int64_t prompts = full_step / length;
  const double prefill_s = seconds(times.simulated(Phase::prefill, prompts, length, 0).makespan());
  const double step_s = seconds(times.simulated(Phase::decode, 1, 1, traffic.shortest).makespan());
  const Result crowd = times.simulated(Phase::decode, many, 1, checked_round(traffic.input + traffic.output / 2));
  const double room = room_to_grow(memory_of_each(crowd.outcome.job, crowd.outcome.timeline, crowd.memory.capacity));
  return {prefill_s / static_cast<double>(prompts * length) / groups, step_s,
          std::max(0.0, seconds(crowd.makespan()) - step_s) / (many - 1) / groups,
          std::max(1.0, std::floor(room * many) * config.pool.parallel.dp)};
}

Scenario one_replica(Scenario scenario, const PoolSpec& pool) {
  scenario.cluster = pool.cluster;
  std::get<ModelStep>(scenario.source).parallel = pool.parallel;
  return scenario;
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
      if (step.serving->prefix_cache && !blocks.insert(block).second) shared += prefix_block_tokens;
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
  return (traffic.output - 1) * (pace.sequence_s + pace.step_s / sequences);
}

double ReplicaConfig::sequences_within(std::optional<Time> tpot) const {
  if (!tpot || pace.sequence_s == 0) return pace.most_sequences;
  return std::clamp((seconds(*tpot) - pace.step_s) / pace.sequence_s, 1.0, pace.most_sequences);
}

std::string section_of(Duty duty) {
  if (duty == Duty::both) return "workload";
  return duty == Duty::prefill ? "workload.pools.prefill" : "workload.pools.decode";
}

void BlueprintFinder::add_blueprints(Duty duty, std::size_t start, const Combination& settings,
                                     std::vector<ReplicaConfig>& blueprints, std::vector<Scenario>& replicas) {
  const Document document = ledger_.with(settings);
  Combination stand_ins;  // so that each pool is there while one is looked at
  for (const Duty each : {Duty::prefill, Duty::decode})
    if (duty != Duty::both && !document.find(section_of(each)))
      stand_ins.push_back(setting_of(section_of(each) + ".replicas", 1));
  const Scenario outline = outline_of(document.with_values(stand_ins));
  const auto& step = std::get<ModelStep>(outline.source);
  const ModelFacts facts = facts_of(step.model);
  const Traffic traffic = traffic_of(step);
  const std::size_t index = duty == Duty::decode ? 1 : 0;
  const std::string section = duty == Duty::both ? "parallel" : section_of(duty) + ".parallel";

  for (Combination& layout : replica_layouts(document, one_replica(outline, step.serving->pools[index]), section)) {
    const std::optional<Scenario> scenario = ledger_.load(joined(joined(settings, stand_ins), layout));
    if (!scenario) continue;
    const PoolSpec& pool = std::get<ModelStep>(scenario->source).serving->pools[index];
    const double cost = ledger_.cost_of(pool.cluster.device, pool.parallel.devices());
    Scenario replica = one_replica(*scenario, pool);
    if (const auto reason = why_weights_overflow(replica, facts)) {
      ledger_.reject(joined(settings, layout), Loss::memory, *reason);
      continue;
    }
    blueprints.push_back({start, std::move(layout), pool, traffic, {}, cost});
    replicas.push_back(std::move(replica));
  }
}

std::vector<ReplicaConfig> BlueprintFinder::blueprints_for(Duty duty) {
  const std::vector<Combination> starts = ledger_.starts();
  std::vector<ReplicaConfig> blueprints;
  std::vector<Scenario> replicas;
  for (std::size_t start = 0; start < starts.size(); ++start)
    add_blueprints(duty, start, starts[start], blueprints, replicas);

  const auto key_of = [](const ReplicaConfig& config) {
    const ParallelSpec& p = config.pool.parallel;
    return fmt::format("{} {} {} {} {} {} {}", config.start, p.tp, p.cp, p.dp, p.pp, p.ep,
                       config.pool.cluster.device.name);
  };
  const Words paces = spread(blueprints.size(), ledger_.jobs(), [&](std::size_t i) {
    if (const auto known = paces_.find(key_of(blueprints[i])); known != paces_.end()) return known->second;
    return attempt([&] { return packed(std::vector{pace_of(replicas[i], blueprints[i])}); });
  });

  std::vector<ReplicaConfig> able;
  for (std::size_t i = 0; i < blueprints.size(); ++i) {
    ReplicaConfig& config = blueprints[i];
    paces_[key_of(config)] = paces[i];
    const auto [failed, body] = outcome_of(paces[i]);
    if (failed) {
      ledger_.reject(joined(starts[config.start], config.settings), Loss::impossible, std::string(body));
      continue;
    }
    config.pace = unpacked<Pace>(body).front();
    able.push_back(std::move(config));
  }
  return able;
}

}  // namespace streamsim
