#include "serving/pool.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "frontends/model/parallel/layout.h"

namespace streamsim {

ReplicaPool::ReplicaPool(const Scenario& scenario, std::size_t index) : router_(model_step(scenario).serving->router) {
  constexpr int most_replicas = 4096;
  const ServingSpec& serving = *model_step(scenario).serving;
  const PoolSpec& spec = serving.pools[index];
  Setup one = scenario;
  one.cluster = spec.cluster;
  ModelStep step = model_step(scenario);
  step.parallel = spec.parallel;
  int count = spec.replicas;
  if (!joins_replicas(step)) {
    count *= std::exchange(step.parallel.dp, 1);
    one.cluster.devices = step.parallel.devices();
  }
  if (count > most_replicas)
    throw ScenarioError("workload.replicas", fmt::format("{} replicas pass the limit of {}", count, most_replicas));

  times_ = std::make_unique<StepTimes>(one, step);
  cache_ = size_cache(*times_, spec, serving.memory_fraction, one.memory_cap());
  if (cache_.memory.fits()) longest_ = cache_.curve.longest_in(cache_.memory.kv_cache);
  const int groups = step.parallel.dp;
  rules_ = std::make_unique<ReplicaRules>(ReplicaRules{.max_batch = spec.max_batch * groups,
                                                       .max_batch_tokens = spec.max_batch_tokens * groups,
                                                       .max_chunk = spec.max_batch_tokens,
                                                       .stages = step.parallel.pp,
                                                       .preempts = step.software.preempts,
                                                       .only_prefills = index + 1 < serving.pools.size(),
                                                       .cache = cache_.memory.kv_cache.times(groups),
                                                       .curve = cache_.curve});
  replicas_.reserve(count);
  for (int made = 0; made < count; ++made) replicas_.emplace_back(*rules_, *times_);
}

int ReplicaPool::route() {
  const auto count = static_cast<int>(replicas_.size());
  int chosen = (last_routed_ + 1) % count;
  if (router_ == Router::least_loaded)
    for (int other = 0; other < count; ++other)
      if (replicas_[other].load() < replicas_[chosen].load()) chosen = other;
  return last_routed_ = chosen;
}

PoolUse ReplicaPool::use(Time makespan) const {
  PoolUse sum{.cache_tokens = longest_};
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
