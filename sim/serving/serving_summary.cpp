#include "serving/serving_summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "core/format.h"
#include "frontends/common/step_metrics.h"
#include "frontends/model/summary/describe.h"
#include "frontends/model/summary/model_summary.h"

namespace streamsim {
namespace {

std::string describe(const Lengths& lengths) {
  if (lengths.mean) return "about " + rounded(*lengths.mean);
  return with_commas(lengths.least) + (lengths.most > lengths.least ? " to " + with_commas(lengths.most) : "");
}

std::string describe_pools(ModelStep step) {
  Words pools;
  for (const PoolSpec& pool : step.serving->pools) {
    step.parallel = pool.parallel;
    pools.push_back(fmt::format("{} x {} as {} of {}", with_commas(pool.devices()), pool.cluster.device.name,
                                counted(pool.replicas, "replica"), describe_layout(step)));
  }
  return pools.size() == 1 ? pools[0] : fmt::format("prefill on {}; decode on {}", pools[0], pools[1]);
}

std::vector<Metric> percentile_metrics(const Percentiles& times) {
  return {{"mean", times.mean}, {"p50", times.p50}, {"p90", times.p90}, {"p99", times.p99}};
}

}  // namespace

std::string pool_name(const ServingSpec& spec, std::size_t index) {
  if (spec.pools.size() == 1) return "all";
  return index == 0 ? "prefill" : "decode";
}

std::string describe(const RequestsSpec& requests) {
  std::string text = "serving " + counted(requests.count, "request");
  text += requests.trace ? " of a trace"
                         : fmt::format(" of {} tokens in and {} out", describe(requests.input_tokens),
                                       describe(requests.output_tokens));
  if (requests.concurrency) return fmt::format("{}, {} at a time", text, with_commas(*requests.concurrency));
  if (requests.rate) return fmt::format("{}, {:g} a second", text, *requests.rate);
  if (!requests.trace) return text + ", all at once";
  return requests.rate_scale == 1 ? text : fmt::format("{}, at {:g} times its rate", text, requests.rate_scale);
}

Facts describe(const Scenario& scenario, const ServingResult& serving) {
  const ModelStep& step = model_step(scenario);
  Facts facts =
      describe_model(step, serving.model, describe(step.serving->requests) + describe_drafts(step.workload.draft));
  std::ranges::move(describe_cluster(scenario, serving, describe_pools(step)), std::back_inserter(facts));
  return facts;
}

Metrics metrics_of(const Scenario& scenario, const ServingResult& serving) {
  const ServingSpec& spec = *model_step(scenario).serving;
  Metrics metrics;
  metrics.add({"makespan_s", serving.makespan, "Duration"});
  if (serving.price_per_hour) metrics.add({"price_per_hour", *serving.price_per_hour});
  metrics.add("serving.", {{"submitted", serving.submitted},
                           {"completed", serving.completed, "Completed"},
                           {"rejected", serving.rejected, "Rejected", Metric::plain, Metric::unless_zero},
                           {"skipped", serving.skipped, "Skipped", Metric::plain, Metric::unless_zero},
                           {"peak_queue", serving.peak_queue, "Longest queue"},
                           {"preemptions", serving.preemptions, "Preemptions", Metric::plain, Metric::unless_zero},
                           {"input_tokens", serving.input_tokens},
                           {"cached_tokens", serving.cached_tokens},
                           {"host_cached_tokens", serving.host_cached_tokens},
                           {"output_tokens", serving.output_tokens},
                           {"output_tokens_per_s", serving.output_tokens_per_s, "Output tokens/s"},
                           {"requests_per_s", serving.requests_per_s, "Requests/s"},
                           {"goodput_per_s", serving.goodput_per_s, "Goodput, requests/s"}});
  if (const std::optional<double> price = serving.price_per_million_tokens)
    metrics.add({"serving.price_per_million_tokens", *price, "Price of a million output tokens", Metric::in_dollars});
  metrics.add({"serving.overloaded", serving.overloaded});
  metrics.add("serving.ttft_s.", percentile_metrics(serving.ttft));
  metrics.add("serving.tpot_s.", percentile_metrics(serving.tpot));
  metrics.add("serving.latency_s.", percentile_metrics(serving.latency));
  metrics.add("serving.itl_s.", percentile_metrics(serving.itl));
  if (const std::optional<SteadyRates>& steady = serving.steady) {
    metrics.add("serving.steady.",
                {{"requests_per_s", steady->requests_per_s},
                 {"output_tokens_per_s", steady->output_tokens_per_s, "Steady output tokens/s"},
                 {"tokens_per_s_per_device", steady->tokens_per_s_per_device, "Tokens/s for each device"},
                 {"tokens_per_s_per_user", steady->tokens_per_s_per_user, "Tokens/s for each user"}});
    if (const std::optional<double> price = steady->price_per_million_tokens)
      metrics.add({"serving.steady.price_per_million_tokens", *price, "Steady price of a million", Metric::in_dollars});
  }
  for (std::size_t index = 0; index < spec.pools.size(); ++index) {
    const PoolUse& use = serving.pools[index];
    metrics.add(fmt::format("serving.pools.{}.", index),
                {{"name", pool_name(spec, index)},
                 {"device", spec.pools[index].cluster.device.name},
                 {"devices", spec.pools[index].devices()},
                 {"steps", use.steps},
                 {"mean_batch", use.mean_batch},
                 {"busy", use.busy},
                 {"cache_bytes", use.cache},
                 {"cache_tokens", use.cache_tokens},
                 {"replica_cache_tokens", use.replica_cache_tokens},
                 {"peak_cache", use.peak_cache, "Peak use of the cache", Metric::in_percent}});
  }
  metrics.at("makespan_s").range = serving.makespan_range;
  metrics.at("serving.ttft_s.mean").range = serving.ttft_range;
  metrics.at("serving.tpot_s.mean").range = serving.tpot_range;
  metrics.add("memory.", memory_metrics(serving.memory));
  metrics.at("memory.kv_cache_bytes").label = "Cache on a device";
  metrics.add("model.", model_metrics(serving.model));
  return metrics;
}

}  // namespace streamsim
