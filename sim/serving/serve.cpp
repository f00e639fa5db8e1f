#include "serving/serve.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/format.h"
#include "core/text.h"
#include "serving/service.h"
#include "serving/statistics.h"

namespace streamsim {
namespace {

std::vector<ReplicaPool> make_pools(const Scenario& scenario, const ServingSpec& spec, OutputLog& output,
                                    const ServeOptions& options) {
  std::vector<ReplicaPool> pools;
  for (std::size_t index = 0; index < spec.pools.size(); ++index) {
    try {
      pools.emplace_back(scenario, index, output, *options.caches.at(index), options.keeps_runs, options.slowdown);
    } catch (const ScenarioError& error) {
      if (spec.pools.size() == 1 || !error.key().starts_with("parallel")) throw;
      throw ScenarioError(fmt::format("workload.pools.{}.{}", index == 0 ? "prefill" : "decode", error.key()),
                          error.what());
    }
  }
  return pools;
}

std::optional<double> price_per_hour(const ServingSpec& spec) {
  double sum = 0;
  for (const PoolSpec& pool : spec.pools) {
    if (!pool.cluster.device.price_per_hour) return std::nullopt;
    sum += *pool.cluster.device.price_per_hour * pool.devices();
  }
  return sum;
}

void add_prices(const ServingSpec& spec, ServingResult& serving) {
  constexpr double seconds_per_hour = 3600;
  serving.price_per_hour = price_per_hour(spec);
  if (!serving.price_per_hour || serving.completed == 0) return;
  const auto of_a_million = [&](double rate) { return *serving.price_per_hour / seconds_per_hour / rate * 1e6; };
  serving.price_per_million_tokens = of_a_million(serving.output_tokens_per_s);
  if (serving.steady) serving.steady->price_per_million_tokens = of_a_million(serving.steady->output_tokens_per_s);
}

// A run has steps of many sizes, in which part of the kernels' errors cancels. A first token also waits in a queue,
// which depends on how the clients start. Behind a prefill pool that queue is most of its time, and measured ones are
// longer.
void add_ranges(const Software& software, const std::vector<ReplicaPool>& pools, ServingResult& serving) {
  constexpr double uncancelled = 0.6;
  constexpr double batching_error = 0.07;
  constexpr double queueing_error = 0.4;
  constexpr double longest_behind_a_pool = 10;
  // What a fitted profile is unsure of is the same in every step, so none of it cancels.
  const double of_the_profile = std::sqrt(1 - uncancelled * uncancelled) * software.run_error.value_or(0);
  const double decode = std::hypot(uncancelled * pools.back().step_error(false), batching_error, of_the_profile);
  serving.makespan_range = Range::around(seconds(serving.makespan), decode);
  serving.tpot_range = Range::around(seconds(serving.tpot.mean), decode);
  serving.ttft_range =
      Range::around(seconds(serving.ttft.mean), std::hypot(pools.front().step_error(true), queueing_error));
  if (pools.size() > 1) serving.ttft_range.high = longest_behind_a_pool * seconds(serving.ttft.mean);
}

// Of the limits that are not the devices' speed.
void add_limit_warnings(const ModelStep& step, const std::vector<ReplicaPool>& pools, ServingResult& serving) {
  constexpr double nearly_always = 0.8;
  if (!serving.memory.fits()) return;
  Words& warnings = serving.warnings;
  const std::int64_t positions = step.model.max_positions.value_or(limits::size);
  const std::int64_t held = std::min(pools.front().longest_sequence(), pools.back().longest_sequence());
  if (serving.rejected > 0)
    warnings.push_back(fmt::format("Rejected {} whose input and output pass the {} tokens that {}.",
                                   counted(serving.rejected, "request"), with_commas(std::min(positions, held)),
                                   positions <= held ? "the model has positions for" : "a dp rank's cache holds"));
  if (step.software.memory_rule == MemoryRule::total && step.model.max_positions && held < positions)
    warnings.push_back(
        fmt::format("The cache holds {} of the model's {} positions, so vLLM starts only with a lower --max-model-len.",
                    with_commas(held), with_commas(positions)));
  if (serving.front_end_busy > nearly_always)
    warnings.push_back(fmt::format(
        "The front end is busy {} of the time, so it holds this load back, and not the devices: each dp rank's takes "
        "software.frontend_time, {}, for a request. For an offline batch or more API servers, lower that.",
        percent(serving.front_end_busy), to_text(step.software.frontend_time)));
  const RequestsSpec& requests = step.serving->requests;
  const bool has_prefixes =
      requests.trace ? !requests.trace->front().prefix_blocks.empty() : requests.shared_prefix > 0;
  if (has_prefixes && step.serving->prefix_cache && pools.front().cache().curve.above == Bytes{})
    warnings.emplace_back("No layer of this model keeps all its tokens, so no prefix is taken from the cache.");
}

void add_traffic_warnings(const ModelStep& step, ServingResult& serving) {
  // A batch can soak up a burst that it could not keep up with, and then no queue shows the overload.
  constexpr int latencies_to_settle = 3;
  const RequestsSpec& requests = step.serving->requests;
  const Time arriving = serving.requests.back().arrival;
  Words& warnings = serving.warnings;
  if (!requests.concurrency && !serving.overloaded && arriving > Time{} &&
      arriving < serving.latency.mean.times(latencies_to_settle))
    warnings.push_back(
        fmt::format("The requests arrive within {} and take {} each, so this run is too short to show whether "
                    "the load can be kept up; send more.",
                    to_text(arriving), to_text(serving.latency.mean)));
  if (requests.shared_prefix > 0 && requests.shared_prefix < step.software.prefix_block)
    warnings.push_back(
        fmt::format("Prefixes are shared in blocks of {} tokens, so a shared_prefix of {} saves nothing.",
                    step.software.prefix_block, requests.shared_prefix));
  if (requests.skipped > 0)
    warnings.push_back(fmt::format("Skipped {} of the trace with no input or no output, as failed.",
                                   counted(requests.skipped, "request")));
}

}  // namespace

ServingResult serve(const Scenario& scenario, const ServeOptions& given) {
  const auto& step = model_step(scenario);
  const ServingSpec& spec = *step.serving;
  std::array<StepTimeCache, 2> own;
  ServeOptions options = given;
  for (std::size_t pool = 0; pool < own.size(); ++pool)
    if (options.caches.at(pool) == nullptr) options.caches.at(pool) = &own.at(pool);
  OutputLog output;
  std::vector<ReplicaPool> pools = make_pools(scenario, spec, output, options);
  const FrontEnd front_end = scenario.timing.estimator == CostModel::ideal
                                 ? FrontEnd{}
                                 : FrontEnd{step.software.frontend_time, step.software.request_time};

  ServingResult serving = summarise(run_service(step, pools, front_end), output, spec);
  serving.skipped = spec.requests.skipped;
  serving.front_end_busy = share(front_end.each.times(serving.completed), std::max(serving.makespan, Time{1})) /
                           static_cast<double>(pools.front().ranks());
  // A pool that would not start is the one to show, and else the one whose cache holds the answers.
  serving.shown_pool = pools.front().cache().memory.fits() ? pools.size() - 1 : 0;
  const CacheSize& shown = pools[serving.shown_pool].cache();
  serving.memory = shown.memory;
  serving.set_aside = shown.set_aside;
  serving.model = facts_of(step.model, step.precision);
  add_ranges(step.software, pools, serving);
  add_prices(spec, serving);
  for (const ReplicaPool& pool : pools)
    for (const std::string& warning : pool.cache().warnings)
      if (std::ranges::count(serving.warnings, warning) == 0) serving.warnings.push_back(warning);
  add_traffic_warnings(step, serving);
  add_limit_warnings(step, pools, serving);
  const std::int64_t length =
      (serving.input_tokens + serving.output_tokens) / std::max<std::int64_t>(1, serving.completed);
  for (ReplicaPool& pool : pools) serving.pools.push_back(std::move(pool).use(serving.makespan, length));
  return serving;
}

}  // namespace streamsim
