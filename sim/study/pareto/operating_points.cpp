#include "study/pareto/operating_points.h"

#include <algorithm>
#include <cmath>

namespace streamsim {
namespace {

// Whole numbers from 1 to `most`, each about `growth` times the last.
std::vector<double> rising_to(double most, double growth) {
  std::vector<double> values;
  for (int value = 1; value < std::floor(most); value = std::max(value + 1, static_cast<int>(value * growth)))
    values.push_back(value);
  if (most >= 1) values.push_back(std::floor(most));
  return values;
}

std::vector<double> replica_counts_of(const ReplicaConfig& config, int devices) {
  if (!config.pins_replicas)
    return rising_to(std::min(4096 / config.pool.parallel.dp, devices / config.pool.parallel.devices()), 1.2);
  return config.pool.devices() <= devices ? std::vector<double>(1, config.pool.replicas) : std::vector<double>{};
}

// For each group. A trace has only so many requests, and a steady state takes several for each client.
double most_clients(const ReplicaConfig& config, double replicas) {
  constexpr double fewest_each = 4;
  constexpr double most_drawn = 100'000;
  const double requests = config.traffic.is_trace ? static_cast<double>(config.traffic.count) : most_drawn;
  return std::max(1.0, requests / fewest_each / replicas / config.groups());
}

double fullest_batch(const ReplicaConfig& config, double replicas) {
  const double allowed = static_cast<double>(config.pool.max_batch) / config.pool.parallel.pp;
  return std::max(1.0, std::min({config.largest_batch(), allowed, most_clients(config, replicas)}));
}

// Of one replica. With a mean batch below 1 it is idle for the rest of the time.
double pooled_rate(const ReplicaConfig& config, double batch) {
  const double busy_s = config.prefill_s() + config.decode_s(std::max(1.0, batch));
  return 1 / std::max(busy_s / std::min(1.0, batch), config.front_end_s);
}

// For each group. A request on its way to the scheduler is in no batch, and a short one spends most of its time there.
double clients_for(const ReplicaConfig& config, double batch) {
  return batch + pooled_rate(config, batch) * config.request_s / config.groups();
}

double batch_of(const ReplicaConfig& config, double clients) {
  double high = clients;
  for (double low = 0; high - low > 1e-3 * high;) {
    const double middle = (low + high) / 2;
    (clients_for(config, middle) > clients ? high : low) = middle;
  }
  return high;
}

void add_split_points(const ReplicaConfig& prefill, const ReplicaConfig& decode, std::array<int, 2> replicas,
                      const PlanSpec& spec, std::vector<OperatingPoint>& points) {
  const int devices = replicas[0] * prefill.pool.parallel.devices() + replicas[1] * decode.pool.parallel.devices();
  const double prompts_per_s = replicas[0] / std::max(prefill.prefill_s(), prefill.front_end_s);
  const auto rate_at = [&](double batch) { return replicas[1] / decode.decode_s(batch); };
  const auto add = [&](double batch) {
    const double rate = rate_at(batch);
    const double busy = rate / prompts_per_s;
    // To be kept busy, a prefill pool needs a step's worth of prompts waiting behind the step that runs.
    const double in_a_step = std::max(1.0, busy * static_cast<double>(prefill.pool.max_batch_tokens) *
                                               prefill.speed.prompt_token_s / prefill.prefill_s());
    const double prefilling = busy * (1 + busy) * in_a_step * replicas[0] * prefill.groups();
    points.push_back({&prefill,
                      &decode,
                      replicas,
                      batch * decode.groups() * replicas[1] + prefilling + rate * prefill.request_s,
                      rate,
                      busy,
                      {1 / decode.speed.token_s(batch), rate * decode.traffic.output / devices}});
  };
  const double fullest = fullest_batch(decode, replicas[1]);
  double matched = 0;
  for (const double busy : spec.ttft_limit() ? std::vector{0.9, 0.75, 0.5} : std::vector{0.97}) {
    if (rate_at(1) > busy * prompts_per_s) break;
    double low = 1;
    for (double high = fullest * 1.01; high > 1.02 * low;) {
      const double middle = std::sqrt(low * high);
      (rate_at(middle) > busy * prompts_per_s ? high : low) = middle;
    }
    if (low != matched) add(matched = low);
  }
  // Smaller batches are better matched by a smaller prefill pool, where there can be one.
  if (replicas[0] == 1 || prefill.pins_replicas)
    for (const double batch : rising_to(matched / 1.2, 1.4)) add(batch);
}

}  // namespace

std::vector<OperatingPoint> pooled_points(const std::vector<const ReplicaConfig*>& configs, const PlanSpec& spec) {
  std::vector<OperatingPoint> points;
  for (const ReplicaConfig* config : configs) {
    if (config->role != PoolRole::both || config->pool.devices() > spec.max_devices) continue;
    const int replicas = config->pool.replicas;
    const double output = config->traffic.output;
    const double most =
        std::min(clients_for(*config, fullest_batch(*config, replicas)), most_clients(*config, replicas));
    for (const double each : rising_to(most, 1.25)) {
      const double clients = each * config->groups();
      const double batch = batch_of(*config, each);
      const double rate = pooled_rate(*config, batch);
      const double others = std::max(0.0, batch * config->groups() - 1);
      const double token_s = config->speed.token_s(std::max(1.0, batch)) + others * config->prefill_s() / output;
      points.push_back({config,
                        config,
                        {replicas},
                        clients * replicas,
                        rate * replicas,
                        batch,
                        {1 / token_s, rate * output / config->pool.parallel.devices()}});
    }
  }
  return points;
}

std::vector<OperatingPoint> split_points(const std::vector<const ReplicaConfig*>& configs, const PlanSpec& spec) {
  std::vector<OperatingPoint> points;
  for (const ReplicaConfig* prefill : configs) {
    for (const ReplicaConfig* decode : configs) {
      if (prefill->role != PoolRole::prefill || decode->role != PoolRole::decode || prefill->start != decode->start)
        continue;
      for (const double decodes : replica_counts_of(*decode, spec.max_devices)) {
        const int left = spec.max_devices - static_cast<int>(decodes) * decode->pool.parallel.devices();
        for (const double prefills : replica_counts_of(*prefill, left))
          add_split_points(*prefill, *decode, {static_cast<int>(prefills), static_cast<int>(decodes)}, spec, points);
      }
    }
  }
  return points;
}

}  // namespace streamsim
