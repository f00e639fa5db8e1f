#include "study/plan/option.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/format.h"
#include "frontends/model/summary/model_summary.h"

namespace streamsim {
namespace {

ServerLoad load_of(const ServingSpec& spec, const ServingResult& served) {
  ServerLoad load{.front_end_busy = served.front_end_busy, .usual_gap = served.itl.p50};
  for (std::size_t pool = 0; pool < served.pools.size(); ++pool) {
    load.peak_cache.at(pool) = served.pools[pool].peak_cache;
    load.cache_tokens.at(pool) = served.pools[pool].cache_tokens;
  }
  if (served.completed == 0) return load;
  const auto count = static_cast<double>(served.completed);
  const double ranks = spec.pools.back().replicas * spec.pools.back().parallel.dp;
  Time last_placed;
  for (const RequestRecord& request : served.requests) {
    if (request.rejected) continue;
    const Time queued = request.started - request.arrival;
    load.queued_s += seconds(queued) / count;
    load.prefill_s += seconds(request.first_token - request.started) / count;
    load.held_up_s += std::max(0.0, seconds(request.waited - queued)) / count;
    load.running += share(request.last_token - request.placed, served.makespan) / ranks;
    last_placed = std::max(last_placed, request.placed);
  }
  if (served.overloaded) load.kept_up = std::min(1.0, share(served.requests.back().arrival, last_placed));
  return load;
}

double slow_end_of(const Range& range, Time time) { return time > Time{} ? range.high / seconds(time) : 1; }

}  // namespace

Hardware& Hardware::add(const Device& device, int count) {
  if (kinds.empty() || kinds.back().name != device.name || kinds.back().price_per_hour != device.price_per_hour)
    kinds.push_back({device.name, 0, device.price_per_hour});
  kinds.back().count += count;
  return *this;
}

int Hardware::devices() const {
  int sum = 0;
  for (const DeviceCount& kind : kinds) sum += kind.count;
  return sum;
}

std::optional<double> Hardware::price_per_hour() const {
  std::optional<double> sum;
  for (const DeviceCount& kind : kinds) {
    if (!kind.price_per_hour) return std::nullopt;
    sum = sum.value_or(0) + *kind.price_per_hour * kind.count;
  }
  return sum;
}

Hardware hardware_of(const Scenario& scenario) {
  Hardware hardware;
  if (!is_serving(scenario)) return hardware.add(scenario.cluster.device, scenario.cluster.devices);
  for (const PoolSpec& pool : model_step(scenario).serving->pools) hardware.add(pool.cluster.device, pool.devices());
  return hardware;
}

Performance performance_of(const Scenario& scenario, const RunResult& result) {
  const MemoryUse& memory = resources_of(result).memory;
  Performance performance{.memory = memory.peak(), .capacity = memory.capacity};
  if (const auto* step = std::get_if<Result>(&result)) {
    performance.times = {step->makespan()};
    performance.tokens_per_s = model_summary(*step).throughput.value_or(Throughput{}).tokens_per_s;
    performance.slow_end = slow_end_of(step->range, step->makespan());
    return performance;
  }
  const auto& served = std::get<ServingResult>(result);
  performance.times = {Time{},           served.ttft.mean, served.ttft.p50, served.ttft.p90, served.ttft.p99,
                       served.tpot.mean, served.tpot.p50,  served.tpot.p90, served.tpot.p99};
  performance.tokens_per_s = served.output_tokens_per_s;
  performance.slow_end = slow_end_of(served.makespan_range, served.makespan);
  performance.first_token_slow_end = slow_end_of(served.ttft_range, served.ttft.mean);
  performance.overloaded = served.overloaded;
  performance.submitted = served.submitted;
  performance.completed = served.completed;
  const std::optional<std::int64_t> positions = model_step(scenario).model.max_positions;
  performance.turned_away = std::ranges::count_if(served.requests, [&](const RequestRecord& request) {
    return request.rejected && (!positions || request.input_tokens + request.output_tokens <= *positions);
  });
  performance.load = load_of(*model_step(scenario).serving, served);
  performance.steady = served.steady;
  return performance;
}

void judge(Option& option, const PlanSpec& spec) {
  const Performance& performance = *option.performance;
  const auto reject_for = [&](RejectReason rejection, const std::string& reason) {
    if (option.is_feasible()) option.rejection = rejection;
    option.reason += (option.reason.empty() ? "" : "; ") + reason;
  };
  if (performance.memory > performance.capacity)
    reject_for(RejectReason::memory,
               fmt::format("needs {} of a device's {}", to_text(performance.memory), to_text(performance.capacity)));
  else if (performance.turned_away > 0)
    reject_for(RejectReason::memory,
               fmt::format("its cache is too small for {}", counted(performance.turned_away, "request")));
  else if (performance.completed == 0)
    reject_for(RejectReason::impossible, "every request is longer than the model's max_positions");
  if (performance.overloaded) reject_for(RejectReason::load, "overloaded");
  for (const Limit& limit : spec.limits)
    if (performance.times.at(limit.metric) > limit.most)
      reject_for(RejectReason::limit, fmt::format("{} is {}, over {}", limited_time_names.at(limit.metric),
                                                  to_text(performance.times.at(limit.metric)), to_text(limit.most)));
  if (!option.is_feasible() && performance.load.front_end_is_full())
    option.reason += fmt::format("; its front end is busy {} of the time", percent(performance.load.front_end_busy));
}

LimitUse tightest(const Performance& performance, const PlanSpec& spec) {
  // A server fills whatever memory is free with its cache.
  LimitUse worst{"memory", share(performance.memory, performance.capacity)};
  if (spec.phase == Phase::serve && worst.share <= 1) worst = {"load", 0};
  for (const Limit& limit : spec.limits)
    if (const double used = share(performance.times.at(limit.metric), limit.most); used > worst.share)
      worst = {limited_time_names.at(limit.metric), used};
  return worst;
}

}  // namespace streamsim
