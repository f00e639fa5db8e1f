#include "study/plan/deployments.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace streamsim {
namespace {

// A mixed step is cheaper than its parts, and a short run can stay ahead of a small excess of work.
constexpr double work_margin = 0.8;
constexpr double backlog_requests = 50;

// The replica's time for a request, in the fullest batches that the limits allow.
double work_s(const ReplicaConfig& config, PoolRole role, const PlanSpec& spec) {
  const double decode_s = config.decode_s(config.sequences_within(tpot_limit(spec)));
  return (role == PoolRole::decode ? 0 : config.prefill_s() * std::max(config.traffic.unshared, 0.01)) +
         (role == PoolRole::prefill ? 0 : decode_s);
}

double least_replicas(const ReplicaConfig& config, PoolRole role) {
  const Traffic& traffic = config.traffic;
  const double work = (role == PoolRole::decode ? 0 : config.prefill_s() * traffic.unshared) +
                      (role == PoolRole::prefill ? 0 : (traffic.output - 1) * config.speed.sequence_s);
  const double lasting = std::max(0.0, 1 - backlog_requests / static_cast<double>(traffic.count));
  return work_margin * lasting * traffic.rate * work;
}

bool is_too_slow(const ReplicaConfig& config, PoolRole role, const PlanSpec& spec) {
  const std::optional<Time> tpot = tpot_limit(spec);
  return role != PoolRole::prefill && tpot && config.traffic.output > 1 && config.speed.step_s > 1.02 * seconds(*tpot);
}

// Each size adds a replica to the busier pool. More replicas than requests would stand idle.
void add_sizes(Deployment& deployment, const PlanSpec& spec) {
  const std::size_t pools = deployment.pools.size();
  std::array<int, 2> replicas{};
  for (std::size_t pool = 0; pool < pools; ++pool) replicas.at(pool) = deployment.pools[pool].pool.replicas;
  while (true) {
    DeploymentSize size{replicas, 0, 0};
    std::optional<std::size_t> busiest;
    double most_work = -1;
    for (std::size_t pool = 0; pool < pools; ++pool) {
      const ReplicaConfig& config = deployment.pools[pool];
      size.devices += replicas.at(pool) * config.pool.parallel.devices();
      size.cost += replicas.at(pool) * config.cost;
      const double work = work_s(config, deployment.role(pool), spec) / replicas.at(pool);
      if (deployment.pins_replicas.at(pool) || replicas.at(pool) >= config.traffic.count || work <= most_work) continue;
      busiest = pool;
      most_work = work;
    }
    if (size.devices > spec.max_devices) {
      if (deployment.sizes.empty())
        deployment.bound = fmt::format("needs {}, over {}", counted(size.devices, "device"), spec.max_devices);
      return;
    }
    deployment.sizes.push_back(size);
    if (!busiest) return;
    ++replicas.at(*busiest);
  }
}

void add_bounds(Deployment& deployment, const PlanSpec& spec) {
  if (deployment.sizes.empty()) {
    deployment.bound_rejection = RejectReason::devices;
    return;
  }
  for (std::size_t pool = 0; pool < deployment.pools.size(); ++pool) {
    const ReplicaConfig& config = deployment.pools[pool];
    const PoolRole role = deployment.role(pool);
    if (is_too_slow(config, role, spec)) {
      deployment.first = static_cast<int>(deployment.sizes.size());
      deployment.bound_rejection = RejectReason::limit;
      deployment.bound = fmt::format("a lone request takes {} for a token, over {}",
                                     to_text(from_seconds(config.speed.step_s)), to_text(*tpot_limit(spec)));
      return;
    }
    const double least = least_replicas(config, role);
    while (deployment.first < std::ssize(deployment.sizes) &&
           deployment.sizes[deployment.first].replicas.at(pool) < least) {
      ++deployment.first;
      deployment.bound = fmt::format("the load needs at least {:.0f} {}replicas", std::ceil(least),
                                     role == PoolRole::both ? ""
                                     : pool == 0            ? "prefill "
                                                            : "decode ");
    }
  }
}

// The least cost for a request, among those that are quick enough for the limits if any is.
const ReplicaConfig* most_efficient(const std::vector<ReplicaConfig>& configs, PoolRole role, std::size_t choice,
                                    const PlanSpec& spec) {
  const auto merit = [&](const ReplicaConfig& config) {
    const auto is_missed = [&](const Limit& limit) {
      return role == PoolRole::prefill && !is_tpot(limit.metric) && 3 * config.prefill_s() > seconds(limit.most);
    };
    const bool is_slow = is_too_slow(config, role, spec) || std::ranges::any_of(spec.limits, is_missed);
    const double work = work_s(config, role, spec);
    // Where the load is known, a large replica that it cannot fill is still paid for.
    const double cost = config.cost * (config.traffic.rate > 0 ? std::ceil(1.2 * config.traffic.rate * work) : work);
    return std::tuple(is_slow, is_slow ? work : cost, config.cost * work);
  };
  const ReplicaConfig* best = nullptr;
  for (const ReplicaConfig& config : configs)
    if (config.start % combination_count(spec.vary) == choice && (!best || merit(config) < merit(*best)))
      best = &config;
  return best;
}

void add_split_deployments(Evaluator& evaluator, ReplicaFinder& finder, std::vector<Deployment>& deployments) {
  const PlanSpec& spec = evaluator.spec();
  const std::vector<Combination> starts = evaluator.starts();
  const std::vector<ReplicaConfig> prefills = finder.configs_for(PoolRole::prefill);
  const std::vector<ReplicaConfig> decodes = finder.configs_for(PoolRole::decode);
  for (std::size_t choice = 0; choice < combination_count(spec.vary); ++choice) {
    const ReplicaConfig* prefill = most_efficient(prefills, PoolRole::prefill, choice, spec);
    const ReplicaConfig* decode = most_efficient(decodes, PoolRole::decode, choice, spec);
    if (!prefill || !decode) continue;
    Deployment& deployment = deployments.emplace_back(Deployment{starts[prefill->start], {*prefill, *decode}});
    const std::string device = section_of(PoolRole::decode) + ".device";
    if (decode->start != prefill->start && !evaluator.with(deployment.start).find(device))
      deployment.pools[1].settings = joined({{device, starts[decode->start].front().value}}, decode->settings);
  }
}

}  // namespace

Combination Deployment::settings() const {
  Combination all = start;
  for (const ReplicaConfig& config : pools) all = joined(std::move(all), config.settings);
  return all;
}

Combination Deployment::settings(const DeploymentSize& size) const {
  Combination all = start;
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    all = joined(std::move(all), pools[pool].settings);
    if (!pins_replicas.at(pool))
      all.push_back(setting_of(section_of(role(pool)) + ".replicas", size.replicas.at(pool)));
  }
  return all;
}

std::optional<Time> tpot_limit(const PlanSpec& spec) {
  std::optional<Time> least;
  for (const Limit& limit : spec.limits)
    if (is_tpot(limit.metric)) least = std::min(limit.most, least.value_or(limit.most));
  return least;
}

std::vector<Deployment> deployments_of(Evaluator& evaluator) {
  const std::vector<Combination> starts = evaluator.starts();
  const auto is_written = [document = evaluator.with(starts.front())](const char* key) {
    return document.find(key) != nullptr;
  };
  ReplicaFinder finder(evaluator);
  std::vector<Deployment> deployments;
  if (!is_written("workload.pools"))
    for (const ReplicaConfig& config : finder.configs_for(PoolRole::both))
      deployments.push_back({starts[config.start], {config}});
  if (is_written("workload.pools") ||
      std::ranges::none_of(std::array{"parallel", "workload.replicas", "cluster.devices"}, is_written))
    add_split_deployments(evaluator, finder, deployments);
  for (Deployment& deployment : deployments) {
    const Document document = evaluator.with(deployment.settings());
    for (std::size_t pool = 0; pool < deployment.pools.size(); ++pool)
      deployment.pins_replicas.at(pool) =
          document.find(section_of(deployment.role(pool)) + ".replicas") != nullptr || is_written("cluster.devices");
    add_sizes(deployment, evaluator.spec());
    add_bounds(deployment, evaluator.spec());
  }
  return deployments;
}

}  // namespace streamsim
