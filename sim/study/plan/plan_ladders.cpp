#include "study/plan/plan_ladders.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace streamsim {
namespace {

// A mixed step is cheaper than its parts, and a short run can stay ahead of a small excess of work.
constexpr double benefit_of_doubt = 0.8;
constexpr double backlog_requests = 50;

// The replica's time for a request, in the fullest batches that the limits allow.
double work_s(const ReplicaConfig& config, Duty duty, const PlanSpec& spec) {
  const double decode_s = config.decode_s(config.sequences_within(tpot_limit(spec)));
  return (duty == Duty::decode ? 0 : config.prefill_s() * std::max(config.traffic.unshared, 0.01)) +
         (duty == Duty::prefill ? 0 : decode_s);
}

double least_replicas(const ReplicaConfig& config, Duty duty) {
  const Traffic& traffic = config.traffic;
  const double work = (duty == Duty::decode ? 0 : config.prefill_s() * traffic.unshared) +
                      (duty == Duty::prefill ? 0 : (traffic.output - 1) * config.pace.sequence_s);
  const double lasting = std::max(0.0, 1 - backlog_requests / static_cast<double>(traffic.count));
  return benefit_of_doubt * lasting * traffic.rate * work;
}

bool is_too_slow(const ReplicaConfig& config, Duty duty, const PlanSpec& spec) {
  const std::optional<Time> tpot = tpot_limit(spec);
  return duty != Duty::prefill && tpot && config.traffic.output > 1 && config.pace.step_s > 1.02 * seconds(*tpot);
}

// Each rung adds a replica to the busier pool. More replicas than requests would stand idle.
void add_rungs(Ladder& ladder, const PlanSpec& spec) {
  const std::size_t pools = ladder.pools.size();
  std::array<int, 2> replicas{};
  for (std::size_t pool = 0; pool < pools; ++pool) replicas.at(pool) = ladder.pools[pool].pool.replicas;
  while (true) {
    Rung rung{replicas, 0, 0};
    std::optional<std::size_t> busiest;
    double most_work = -1;
    for (std::size_t pool = 0; pool < pools; ++pool) {
      const ReplicaConfig& config = ladder.pools[pool];
      rung.devices += replicas.at(pool) * config.pool.parallel.devices();
      rung.cost += replicas.at(pool) * config.cost;
      const double work = work_s(config, ladder.duty(pool), spec) / replicas.at(pool);
      if (ladder.pins_replicas.at(pool) || replicas.at(pool) >= config.traffic.count || work <= most_work) continue;
      busiest = pool;
      most_work = work;
    }
    if (rung.devices > spec.max_devices) {
      if (ladder.rungs.empty())
        ladder.bound = fmt::format("needs {}, over {}", counted(rung.devices, "device"), spec.max_devices);
      return;
    }
    ladder.rungs.push_back(rung);
    if (!busiest) return;
    ++replicas.at(*busiest);
  }
}

void add_bounds(Ladder& ladder, const PlanSpec& spec) {
  if (ladder.rungs.empty()) {
    ladder.bound_loss = Loss::devices;
    return;
  }
  for (std::size_t pool = 0; pool < ladder.pools.size(); ++pool) {
    const ReplicaConfig& config = ladder.pools[pool];
    const Duty duty = ladder.duty(pool);
    if (is_too_slow(config, duty, spec)) {
      ladder.first = static_cast<int>(ladder.rungs.size());
      ladder.bound_loss = Loss::limit;
      ladder.bound = fmt::format("a lone request takes {} for a token, over {}",
                                 to_text(from_seconds(config.pace.step_s)), to_text(*tpot_limit(spec)));
      return;
    }
    const double least = least_replicas(config, duty);
    while (ladder.first < std::ssize(ladder.rungs) && ladder.rungs[ladder.first].replicas.at(pool) < least) {
      ++ladder.first;
      ladder.bound = fmt::format("the load needs at least {:.0f} {}replicas", std::ceil(least),
                                 duty == Duty::both ? ""
                                 : pool == 0        ? "prefill "
                                                    : "decode ");
    }
  }
}

// The least cost for a request, among those that are quick enough for the limits if any is.
const ReplicaConfig* most_efficient(const std::vector<ReplicaConfig>& blueprints, Duty duty, std::size_t choice,
                                    const PlanSpec& spec) {
  const auto merit = [&](const ReplicaConfig& config) {
    const auto is_missed = [&](const Limit& limit) {
      return duty == Duty::prefill && !is_tpot(limit.metric) && 3 * config.prefill_s() > seconds(limit.most);
    };
    const bool is_slow = is_too_slow(config, duty, spec) || std::ranges::any_of(spec.limits, is_missed);
    const double work = work_s(config, duty, spec);
    // Where the load is known, a large replica that it cannot fill is still paid for.
    const double cost = config.cost * (config.traffic.rate > 0 ? std::ceil(1.2 * config.traffic.rate * work) : work);
    return std::tuple(is_slow, is_slow ? work : cost, config.cost * work);
  };
  const ReplicaConfig* best = nullptr;
  for (const ReplicaConfig& config : blueprints)
    if (config.start % combination_count(spec.vary) == choice && (!best || merit(config) < merit(*best)))
      best = &config;
  return best;
}

void add_split_ladders(Ledger& ledger, BlueprintFinder& finder, std::vector<Ladder>& ladders) {
  const PlanSpec& spec = ledger.spec();
  const std::vector<Combination> starts = ledger.starts();
  const std::vector<ReplicaConfig> prefills = finder.blueprints_for(Duty::prefill);
  const std::vector<ReplicaConfig> decodes = finder.blueprints_for(Duty::decode);
  for (std::size_t choice = 0; choice < combination_count(spec.vary); ++choice) {
    const ReplicaConfig* prefill = most_efficient(prefills, Duty::prefill, choice, spec);
    const ReplicaConfig* decode = most_efficient(decodes, Duty::decode, choice, spec);
    if (!prefill || !decode) continue;
    Ladder& ladder = ladders.emplace_back(Ladder{starts[prefill->start], {*prefill, *decode}});
    const std::string device = section_of(Duty::decode) + ".device";
    if (decode->start != prefill->start && !ledger.with(ladder.start).find(device))
      ladder.pools[1].settings = joined({{device, starts[decode->start].front().value}}, decode->settings);
  }
}

}  // namespace

Combination Ladder::settings() const {
  Combination all = start;
  for (const ReplicaConfig& config : pools) all = joined(std::move(all), config.settings);
  return all;
}

Combination Ladder::settings(const Rung& rung) const {
  Combination all = start;
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    all = joined(std::move(all), pools[pool].settings);
    if (!pins_replicas.at(pool))
      all.push_back(setting_of(section_of(duty(pool)) + ".replicas", rung.replicas.at(pool)));
  }
  return all;
}

std::optional<Time> tpot_limit(const PlanSpec& spec) {
  std::optional<Time> least;
  for (const Limit& limit : spec.limits)
    if (is_tpot(limit.metric)) least = std::min(limit.most, least.value_or(limit.most));
  return least;
}

std::vector<Ladder> ladders_of(Ledger& ledger) {
  const std::vector<Combination> starts = ledger.starts();
  const auto is_written = [document = ledger.with(starts.front())](const char* key) {
    return document.find(key) != nullptr;
  };
  BlueprintFinder finder(ledger);
  std::vector<Ladder> ladders;
  if (!is_written("workload.pools"))
    for (const ReplicaConfig& config : finder.blueprints_for(Duty::both))
      ladders.push_back({starts[config.start], {config}});
  if (is_written("workload.pools") ||
      std::ranges::none_of(std::array{"parallel", "workload.replicas", "cluster.devices"}, is_written))
    add_split_ladders(ledger, finder, ladders);
  for (Ladder& ladder : ladders) {
    const Document document = ledger.with(ladder.settings());
    for (std::size_t pool = 0; pool < ladder.pools.size(); ++pool)
      ladder.pins_replicas.at(pool) =
          document.find(section_of(ladder.duty(pool)) + ".replicas") != nullptr || is_written("cluster.devices");
    add_rungs(ladder, ledger.spec());
    add_bounds(ladder, ledger.spec());
  }
  return ladders;
}

}  // namespace streamsim
