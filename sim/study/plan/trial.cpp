#include "study/plan/trial.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace streamsim {
namespace {

constexpr double full_cache = 0.95;
constexpr double near_miss = 1.2;  // of a miss, which a small gain could mend

// Powers of two, and halfway between them, from `least` to below `above`.
std::vector<std::int64_t> limits_between(double least, double above) {
  std::vector<std::int64_t> values;
  for (std::int64_t power = 1; static_cast<double>(power) < above; power *= 2)
    for (const std::int64_t value : std::set{power, power + power / 2})
      if (static_cast<double>(value) >= least && static_cast<double>(value) < above) values.push_back(value);
  return values;
}

// A prefill pool keeps each cache until the decode pool takes it, so a decode pool that is behind fills it.
bool is_backed_up(const ServerLoad& load) { return load.peak_cache[0] > 0.9 && load.held_up_s > load.prefill_s; }

// Larger limits serve more requests in a given time, and smaller ones make each step shorter. So a run that misses on
// one side tells which way to go, and one that misses on both needs more devices.
class BatchLimitSearch {
 public:
  BatchLimitSearch(const Evaluator& evaluator, const Deployment& deployment, const ReplicaCounts& counts)
      : evaluator_(evaluator),
        spec_(evaluator.spec()),
        deployment_(deployment),
        counts_(counts),
        last_(deployment.pools.size() - 1) {}

  SizeTrial run() && {
    constexpr double within_reach = 0.8;  // of the offered rate
    PoolLimits usual;
    for (std::size_t pool = 0; pool <= last_; ++pool)
      usual.at(pool) = {config(pool).pool.max_batch, config(pool).pool.max_batch_tokens};
    best_ = *simulate(usual);
    for (std::size_t pool = 0; pool <= last_; ++pool)
      if (!best_.evaluation.performance.has_room()) keeps(with(pool, {32, 1024}), &Misses::worst);
    if (!best_.evaluation.performance.has_room() || best_.evaluation.performance.completed == 0) return best_;

    while (wants_larger_batch())
      if (!keeps(with_batch(4 * limits(last_).max_batch), &Misses::worst)) break;
    if (load().kept_up < within_reach) return best_;
    if (last_ == 0 && misses().tpot > 1) shorten_steps();
    if (last_ == 0 ? misses().tpot <= 1 : !is_backed_up(load())) hasten_prompts();
    if (waits_for_a_place() && load().peak_cache.at(last_) > full_cache) enlarge_cache();
    return best_;
  }

 private:
  using Score = double Misses::*;

  const ReplicaConfig& config(std::size_t pool) const { return deployment_.pools[pool]->config; }
  const BatchLimits& limits(std::size_t pool) const { return best_.limits.at(pool); }
  const ServerLoad& load() const { return best_.evaluation.performance.load; }
  Misses misses(const SizeTrial& trial) const { return misses_of(trial.evaluation.performance, spec_); }
  Misses misses() const { return misses(best_); }

  // In one pool that wait delays the first token, and more sequences at once would only slow the later ones. In a
  // decode pool it delays the second.
  bool waits_for_a_place() const {
    return misses().worst > 1 &&
           (last_ == 0 ? misses().tpot < near_miss : misses().tpot > 1 || load().held_up_s > load().prefill_s);
  }
  bool wants_larger_batch() const {
    return waits_for_a_place() && load().running > 0.5 * static_cast<double>(limits(last_).max_batch);
  }

  // The best limits so far with one pool's changed, as far as the scenario lets them. vLLM refuses fewer tokens in a
  // step than sequences.
  PoolLimits with(std::size_t pool, BatchLimits wanted) const {
    const ReplicaConfig& own = config(pool);
    if (own.pins_max_batch_tokens) wanted.max_batch_tokens = own.pool.max_batch_tokens;
    if (own.pins_max_batch) wanted.max_batch = own.pool.max_batch;
    if (!own.pins_max_batch) wanted.max_batch = std::min(wanted.max_batch, wanted.max_batch_tokens);
    if (!own.pins_max_batch_tokens) wanted.max_batch_tokens = std::max(wanted.max_batch, wanted.max_batch_tokens);
    PoolLimits all = best_.limits;
    all.at(pool) = wanted;
    return all;
  }
  PoolLimits with_batch(std::int64_t batch) const { return with(last_, {batch, limits(last_).max_batch_tokens}); }
  PoolLimits with_tokens(std::int64_t tokens) const {
    return with(0, {std::max(limits(0).max_batch, std::min(tokens, config(0).pool.max_batch)), tokens});
  }

  // Nothing for limits that have been tried.
  std::optional<SizeTrial> simulate(const PoolLimits& all) {
    if (!tried_.insert({all[0].max_batch, all[0].max_batch_tokens, all[1].max_batch, all[1].max_batch_tokens}).second)
      return std::nullopt;
    return SizeTrial{evaluator_.evaluate(joined(deployment_.settings(counts_), settings_of(deployment_, all))), all};
  }

  // Whether these limits did better, and so are now the best.
  bool keeps(const PoolLimits& all, Score score) {
    constexpr double gain = 0.99;
    std::optional<SizeTrial> trial = simulate(all);
    if (!trial || (misses(*trial).worst > 1 && misses(*trial).*score >= gain * misses().*score)) return false;
    best_ = std::move(*trial);
    return true;
  }

  // Looks for a value at which the later tokens are quick enough, and the queue still is. The tightest is tried first:
  // if that is too slow, all are. With no limit on the first token it goes on to the loosest, which queues least.
  void bisect(const std::vector<std::int64_t>& values, const std::function<PoolLimits(std::int64_t)>& limits_at) {
    std::optional<SizeTrial> found;
    std::size_t low = 0;
    for (std::size_t high = values.size(), next = 0; low < high; next = (low + high) / 2) {
      std::optional<SizeTrial> trial = simulate(limits_at(values[next]));
      if (!trial) break;
      const Misses now = misses(*trial);
      if (now.worst <= 1 || now.worst < misses(found ? *found : best_).worst) found = std::move(trial);
      if ((now.worst <= 1 && spec_.ttft_limit()) || (now.tpot > 1 && now.queue > 1)) break;
      if (now.tpot > 1)
        high = next;
      else
        low = next + 1;
    }
    if (found) best_ = std::move(*found);
  }

  // Steps that last as long as the limit must still carry all that arrives, which gives the least of each batch limit.
  void shorten_steps() {
    constexpr double fewest_tokens = 64;
    const ReplicaConfig& own = config(0);
    const double ranks = (counts_[0] - spec_.spare_replicas) * own.pool.parallel.dp;
    const double arrivals = own.traffic.rate * seconds(*spec_.tpot_limit()) / ranks;
    const double tokens = arrivals * (own.traffic.input * own.traffic.unshared + own.traffic.output);
    const auto above = static_cast<double>(limits(0).max_batch_tokens);
    if (own.mixes_phases && !own.pins_max_batch_tokens)
      bisect(limits_between(std::max(fewest_tokens, tokens / own.pool.parallel.pp), above),
             [&](std::int64_t value) { return with_tokens(value); });
    // Under a steady load a smaller batch trims only the peaks, so it cannot help where the mean is too slow.
    const bool is_steady = own.traffic.rate > 0;
    if (misses().tpot <= 1 || (is_steady && best_.evaluation.performance.times[tpot_mean] > *spec_.tpot_limit()))
      return;
    bisect(limits_between(is_steady ? load().running : 1,
                          std::min(static_cast<double>(limits(0).max_batch), 4 * load().running + 8)),
           [&](std::int64_t value) { return with_batch(value); });
  }

  // More tokens in a step read more prompts in a second, and fewer end the first of them sooner.
  void hasten_prompts() {
    constexpr std::int64_t fewest = 512;
    constexpr std::int64_t most = 65'536;
    const Score score = last_ == 0 ? &Misses::worst : &Misses::queue;
    const std::int64_t before = limits(0).max_batch_tokens;
    for (std::int64_t tokens = 2 * before; misses().queue > 1 && tokens <= most; tokens *= 2)
      if (!keeps(with_tokens(tokens), score)) break;
    if (limits(0).max_batch_tokens != before || best_.evaluation.performance.overloaded) return;
    for (std::int64_t tokens = before / 4; misses().queue > 1 && tokens >= fewest; tokens /= 2)
      if (!keeps(with_tokens(tokens), score)) break;
    if (misses().queue > 1 && misses().queue < near_miss && before / 2 >= fewest) keeps(with_tokens(before / 2), score);
  }

  // Memory that is kept for the activations of the largest step is lost to the cache.
  void enlarge_cache() {
    constexpr std::int64_t small_step = 2048;
    const std::vector<std::int64_t> batches =
        limits_between(2 * load().running, static_cast<double>(limits(last_).max_batch));
    keeps(with(last_, {batches.empty() ? limits(last_).max_batch : batches.front(),
                       std::min(limits(last_).max_batch_tokens, small_step)}),
          &Misses::worst);
  }

  const Evaluator& evaluator_;
  const PlanSpec& spec_;
  const Deployment& deployment_;
  ReplicaCounts counts_;
  std::size_t last_;  // the pool that decodes
  SizeTrial best_;
  std::set<std::array<std::int64_t, 4>> tried_;
};

}  // namespace

SizeTrial run_trial(const Evaluator& evaluator, const Deployment& deployment, const ReplicaCounts& counts) {
  return BatchLimitSearch(evaluator, deployment, counts).run();
}

Combination settings_of(const Deployment& deployment, const PoolLimits& limits) {
  Combination settings;
  for (std::size_t pool = 0; pool < deployment.pools.size(); ++pool) {
    const ReplicaConfig& config = deployment.pools[pool]->config;
    const auto& [batch, tokens] = limits.at(pool);
    const std::string section = section_of(config.role);
    if (batch != config.pool.max_batch) settings.push_back(setting_of(section + ".max_batch", batch));
    if (tokens != config.pool.max_batch_tokens) settings.push_back(setting_of(section + ".max_batch_tokens", tokens));
  }
  return settings;
}

Misses misses_of(const Performance& performance, const PlanSpec& spec) {
  constexpr double hopeless = 1e9;
  if (!performance.has_room() || performance.completed == 0) return {hopeless, hopeless, hopeless};
  Misses misses{.queue = performance.overloaded ? 1.02 / std::max(performance.load.kept_up, 1e-3) : 0};
  for (const Limit& limit : spec.limits) {
    double& miss = is_tpot(limit.metric) ? misses.tpot : misses.queue;
    miss = std::max(miss, share(performance.times.at(limit.metric), limit.most));
  }
  misses.worst = std::max(misses.queue, misses.tpot);
  return misses;
}

std::array<Shortage, 2> shortages_of(const Deployment& deployment, const SizeTrial& trial, const PlanSpec& spec) {
  const Performance& performance = trial.evaluation.performance;
  const ServerLoad& load = performance.load;
  const bool is_split = deployment.pools.size() > 1;
  std::array<Shortage, 2> shortages;
  if (!performance.has_room() || performance.completed == 0) {
    shortages.at(is_split && load.cache_tokens[1] < load.cache_tokens[0] ? 1 : 0) = {true, true, HUGE_VAL};
    return shortages;
  }
  const Misses misses = misses_of(performance, spec);
  // A queue grows far faster than the shortage that causes it.
  const double by_queue = std::max(1 / std::max(load.kept_up, 0.01), std::min(std::pow(misses.queue, 0.2), 2.0));
  const double by_tpot = std::min(misses.tpot, 2.0);
  if (!is_split) return {Shortage{true, true, std::max(by_queue, by_tpot)}};

  // Clients that wait for their answers tie each pool's load to the other's speed.
  const bool is_steady = deployment.pools[0]->config.traffic.rate > 0;
  const bool is_behind = misses.queue > 1 && (is_backed_up(load) || load.held_up_s > load.queued_s / 2);
  const bool is_full = load.peak_cache[1] > full_cache && load.held_up_s > load.prefill_s;
  const bool has_slow_steps = spec.tpot_limit() && load.usual_gap > *spec.tpot_limit();
  const bool decode_is_short = misses.tpot > 1 || (is_behind && (performance.overloaded || is_backed_up(load)));
  if (misses.queue > 1 && !(is_behind && decode_is_short)) shortages[0] = {true, is_steady, by_queue};
  if (decode_is_short)
    shortages[1] = {true, is_steady && (is_full || has_slow_steps), std::max(by_tpot, is_behind ? by_queue : 1)};
  return shortages;
}

}  // namespace streamsim
