#include "study/plan/deployments.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace streamsim {
namespace {

// The largest that keeps to this share of the limit on later tokens.
double batch_within(const ReplicaConfig& config, const PlanSpec& spec, double share_of_limit) {
  const std::optional<Time> tpot = spec.tpot_limit();
  return config.speed.loaded_token_s.batch_within(tpot ? std::optional(share_of_limit * seconds(*tpot)) : std::nullopt);
}

// The replicas that the load would just fill, in the fullest batches that the limits and the cache allow. Prompts come
// in bursts, which make the slowest requests of one pool much slower than the mean.
double expected_replicas(const ReplicaConfig& config, const PlanSpec& spec) {
  constexpr double usable = 0.85;
  const Traffic& traffic = config.traffic;
  const double batch =
      std::min(batch_within(config, spec, config.role == PoolRole::both ? 0.7 : 1), config.largest_batch());
  const double prefill_s = config.role == PoolRole::decode ? 0 : config.prefill_s();
  const double loaded_s = config.role == PoolRole::prefill ? 0 : config.loaded_s(batch);
  if (traffic.rate > 0) return traffic.rate * std::max({prefill_s, loaded_s, config.front_end_s}) / usable;
  // Clients start together, so their prompts queue, and then all decode at once.
  const auto clients = static_cast<double>(traffic.clients);
  const std::optional<Time> ttft = spec.ttft_limit();
  return std::max(ttft ? clients * prefill_s / seconds(*ttft) : 0,
                  loaded_s > 0 && spec.tpot_limit() ? clients / batch / config.groups() : 0);
}

// The same with every doubt in the layout's favour. A short run can stay ahead of an excess of work.
double least_replicas(const ReplicaConfig& config, const PlanSpec& spec) {
  constexpr double doubt = 0.85;
  constexpr double backlog_requests = 50;
  const Traffic& traffic = config.traffic;
  if (traffic.rate == 0) return 0;
  const auto count = static_cast<double>(traffic.count);
  const auto lasting_rate = [&](double latency_s) {
    return std::max(0.0, count - backlog_requests) / (count / traffic.rate + latency_s);
  };
  // Larger steps than the one that was simulated may read prompts more quickly still.
  double work =
      config.role == PoolRole::decode ? 0 : lasting_rate(0) * std::max(doubt * config.prefill_s(), config.front_end_s);
  if (config.role != PoolRole::prefill) {
    const double held = std::max(1.0, config.speed.sequences_at_best / config.pool.parallel.pp);
    const double batch = std::min(batch_within(config, spec, 1.05), held);
    work = std::max(work, lasting_rate(traffic.output * config.speed.loaded_token_s(batch)) * config.loaded_s(batch));
  }
  return doubt * work;
}

}  // namespace

PoolChoice::PoolChoice(ReplicaConfig layout, const PlanSpec& spec) : config(std::move(layout)) {
  constexpr int most_ranks = 4096;  // that a serving run takes
  const int spares = spec.spare_replicas;
  // More replicas than requests would stand idle.
  const auto useful = std::min<std::int64_t>(config.traffic.clients + spares, most_ranks / config.pool.parallel.dp);
  fewest = config.pins_replicas ? config.pool.replicas : 1 + spares;
  most = config.pins_replicas ? fewest : std::max(fewest, static_cast<int>(useful));
  expected = spares + std::max(0.5, expected_replicas(config, spec));

  const std::optional<Time> tpot = spec.tpot_limit();
  if (tpot && config.traffic.output > 1 && config.speed.lone_token_s > 1.02 * seconds(*tpot)) {
    bound = most + 1;
    bound_rejection = RejectReason::limit;
    bound_reason = fmt::format("a lone request takes {} for a token, over {}",
                               to_text(from_seconds(config.speed.lone_token_s)), to_text(*tpot));
    return;
  }
  constexpr std::array roles{"", "prefill ", "decode "};
  const double least = std::ceil(std::min(least_replicas(config, spec), 1e6));
  bound = least > 1 ? spares + static_cast<int>(least) : 1;
  if (bound > fewest)
    bound_reason =
        fmt::format("the load needs at least {} {}replicas", bound, roles.at(static_cast<std::size_t>(config.role)));
}

ReplicaCounts Deployment::least(bool trusts_bounds) const {
  ReplicaCounts counts{};
  for (std::size_t i = 0; i < pools.size(); ++i)
    counts.at(i) =
        std::max({pools[i]->fewest, trusts_bounds ? pools[i]->bound : 1, pools[i]->failed + 1, failed.at(i) + 1});
  return counts;
}

ReplicaCounts Deployment::expected() const {
  ReplicaCounts counts = least(true);
  for (std::size_t i = 0; i < pools.size(); ++i) {
    const double wanted = std::min<double>(pools[i]->most, std::ceil(pools[i]->expected));
    counts.at(i) = std::max(counts.at(i), static_cast<int>(wanted));
  }
  return counts;
}

bool Deployment::allows(const ReplicaCounts& counts, double budget, int max_devices) const {
  constexpr double rounding = 1 + 1e-12;
  std::int64_t devices = 0;
  for (std::size_t i = 0; i < pools.size(); ++i) {
    if (counts.at(i) > pools[i]->most) return false;
    devices += std::int64_t{counts.at(i)} * pools[i]->config.pool.parallel.devices();
  }
  return devices <= max_devices && cost(counts) <= budget * rounding;
}

ReplicaCounts Deployment::grown(ReplicaCounts counts, double budget, int max_devices) const {
  const auto need = [&](std::size_t pool) { return pools[pool]->expected / counts.at(pool); };
  const auto add_to = [&](std::size_t pool) {
    ReplicaCounts more = counts;
    ++more.at(pool);
    if (!allows(more, budget, max_devices)) return false;
    counts = more;
    return true;
  };
  const std::size_t last = pools.size() - 1;
  while (true) {
    const std::size_t shortest = need(0) >= need(last) ? 0 : last;
    if (!add_to(shortest) && !add_to(last - shortest)) return counts;
  }
}

double Deployment::cost(const ReplicaCounts& counts) const {
  double sum = 0;
  for (std::size_t i = 0; i < pools.size(); ++i) sum += counts.at(i) * pools[i]->config.cost;
  return sum;
}

Hardware Deployment::hardware(const ReplicaCounts& counts) const {
  Hardware hardware;
  for (std::size_t i = 0; i < pools.size(); ++i)
    hardware.add(pools[i]->config.pool.cluster.device, counts.at(i) * pools[i]->config.pool.parallel.devices());
  return hardware;
}

Combination Deployment::settings(const ReplicaCounts& counts) const {
  Combination all = start;
  for (std::size_t i = 0; i < pools.size(); ++i) {
    const ReplicaConfig& config = pools[i]->config;
    if (i == 1) all = joined(std::move(all), decode_device);
    all = joined(std::move(all), config.settings);
    if (!config.pins_replicas) all.push_back(setting_of(section_of(config.role) + ".replicas", counts.at(i)));
  }
  return all;
}

std::vector<Deployment> deployments_on(std::size_t kind, std::vector<PoolChoice>& choices, const Evaluator& evaluator) {
  const std::vector<Combination> starts = evaluator.starts();
  std::vector<Deployment> deployments;
  for (PoolChoice& first : choices) {
    const std::size_t start = first.config.start;
    if (evaluator.kind_of(start) != kind) continue;
    if (first.config.role == PoolRole::both) deployments.push_back({starts[start], {&first}});
    if (first.config.role != PoolRole::prefill) continue;
    for (PoolChoice& second : choices)
      if (second.config.role == PoolRole::decode && second.config.start == start)
        deployments.push_back({starts[start], {&first, &second}});
  }
  return deployments;
}

std::vector<Deployment> mixed_deployments(std::vector<PoolChoice>& choices, const Evaluator& evaluator) {
  constexpr int for_each_role = 3;
  const std::vector<Combination> starts = evaluator.starts();
  const std::string device = section_of(PoolRole::decode) + ".device";
  const Document document = evaluator.with(starts.front());
  if (document.find(device) || document.find(section_of(PoolRole::prefill) + ".device")) return {};

  std::vector<std::pair<double, PoolChoice*>> by_cost;
  for (PoolChoice& choice : choices)
    if (const Deployment alone{.pools = {&choice}}; alone.least(true).front() <= choice.most)
      by_cost.emplace_back(alone.cost(alone.expected()), &choice);
  std::ranges::stable_sort(by_cost, {}, [](const auto& each) { return each.first; });
  std::map<std::pair<std::size_t, PoolRole>, int> taken;
  std::vector<PoolChoice*> cheapest;
  for (const auto& [cost, choice] : by_cost)
    if (taken[{choice->config.start, choice->config.role}]++ < for_each_role) cheapest.push_back(choice);

  const std::size_t varied = combination_count(evaluator.spec().vary);
  std::vector<Deployment> deployments;
  for (PoolChoice* first : cheapest) {
    for (PoolChoice* second : cheapest) {
      const ReplicaConfig& prefill = first->config;
      const ReplicaConfig& decode = second->config;
      if (prefill.role == PoolRole::prefill && decode.role == PoolRole::decode && prefill.start != decode.start &&
          prefill.start % varied == decode.start % varied)
        deployments.push_back({starts[prefill.start], {first, second}, {{device, starts[decode.start].front().value}}});
    }
  }
  return deployments;
}

}  // namespace streamsim
