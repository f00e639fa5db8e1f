#include "serving/pool.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "frontends/model/parallel/layout.h"

namespace streamsim {

ReplicaPool::ReplicaPool(const Scenario& scenario, std::size_t index, OutputLog& output, StepTimeCache& steps,
                         bool keeps_runs, double slowdown)
    : router_(model_step(scenario).serving->router) {
  constexpr int most_replicas = 4096;
  const ServingSpec& serving = *model_step(scenario).serving;
  const PoolSpec& spec = serving.pools[index];
  const bool only_prefills = index + 1 < serving.pools.size();
  Setup one = scenario;
  one.cluster = spec.cluster;
  ModelStep step = model_step(scenario);
  step.parallel = spec.parallel;
  if (only_prefills) step.workload.draft = {};
  int count = spec.replicas;
  if (!joins_replicas(step)) {
    count *= std::exchange(step.parallel.dp, 1);
    one.cluster.devices = step.parallel.devices();
  }
  if (count > most_replicas)
    throw ScenarioError("workload.replicas", fmt::format("{} replicas pass the limit of {}", count, most_replicas));
  ranks_each_ = step.parallel.dp;
  ranks_as_written_ = spec.parallel.dp;

  times_ = std::make_unique<StepTimes>(StepSimulator(one, step), steps, slowdown);
  cache_ = size_cache(times_->simulator(), steps, spec, serving.memory_fraction);
  const int depth = step.workload.draft.depth;
  // A sequence may hold a few tokens more than it needs: its next, and drafts beyond its end or its window.
  if (cache_.memory.fits())
    longest_ = cache_.curve.longest_in(cache_.memory.kv_cache - cache_.curve.below.times(2LL * (1 + depth)));
  const double devices = spec.parallel.devices();
  const HostCache host = serving.host_cache.value_or(HostCache{.bandwidth = {1}});
  const bool has_host = scenario.timing.estimator != CostModel::ideal && step.software.schedules_ahead;
  rules_ =
      std::make_unique<SchedulerRules>(SchedulerRules{.software = step.software,
                                                      .max_batch = spec.max_batch,
                                                      .max_batch_tokens = spec.max_batch_tokens,
                                                      .checked_tokens = 1 + depth,
                                                      .stages = step.parallel.pp,
                                                      .only_prefills = only_prefills,
                                                      .cache = cache_.memory.kv_cache,
                                                      .curve = cache_.curve,
                                                      .host_cache = host.capacity.scaled(1 / devices),
                                                      .host_bandwidth = host.bandwidth.per_second / devices,
                                                      .host_ahead = has_host ? step.software.scheduler_time : Time{}});
  runs_.resize(keeps_runs ? count : 0);
  replicas_.reserve(count);
  for (int made = 0; made < count; ++made)
    replicas_.emplace_back(*rules_, *times_, Replica::Log{&output, keeps_runs ? &runs_[made] : nullptr});
}

// A prefix draws requests only to a rank that is not far busier than the idlest.
ReplicaPool::RankId ReplicaPool::route(const Prefix& prefix) {
  constexpr std::int64_t slack = 8;
  const int count = static_cast<int>(replicas_.size()) * ranks_each_;
  RankId chosen = (last_routed_ + 1) % count;
  if (router_ != Router::round_robin)
    for (RankId other = 0; other < count; ++other)
      if (rank(other).load() < rank(chosen).load()) chosen = other;
  if (router_ == Router::prefix_aware && !prefix.blocks.empty()) {
    const std::int64_t most_load = 2 * rank(chosen).load() + slack;
    const auto merit = [&](RankId id) { return std::pair(rank(id).cache().anywhere(prefix), -rank(id).load()); };
    auto best = merit(chosen);
    for (RankId other = 0; other < count; ++other) {
      if (rank(other).load() > most_load || merit(other) <= best) continue;
      best = merit(other);
      chosen = other;
    }
  }
  return last_routed_ = chosen;
}

PoolUse ReplicaPool::use(Time makespan, std::int64_t length) && {
  const std::int64_t sequences = cache_.memory.kv_cache.count / std::max<std::int64_t>(1, cache_.curve(length).count);
  // Where every layer has a window, only the model limits a sequence.
  const bool is_endless = cache_.curve.above == Bytes{};
  PoolUse sum{
      .cache = cache_.memory.kv_cache,
      .cache_tokens =
          is_endless ? std::min(longest_, times_->simulator().step().model.max_positions.value_or(longest_)) : longest_,
      .replica_cache_tokens = checked_product(std::min(sequences, limits::size), length, ranks_as_written_),
      .runs = std::move(runs_)};
  for (const Replica& replica : replicas_) {
    const PoolUse use = replica.use(makespan);
    sum.peak_cache = std::max(sum.peak_cache, use.peak_cache);
    sum.busy += use.busy / static_cast<double>(replicas_.size());
    sum.mean_batch += use.mean_batch * static_cast<double>(use.steps);
    sum.steps += use.steps;
  }
  sum.mean_batch /= static_cast<double>(std::max<std::int64_t>(sum.steps, 1));
  return sum;
}

}  // namespace streamsim
