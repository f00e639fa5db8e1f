#include "report/serving.h"

#include <fmt/core.h>

#include "core/metrics.h"
#include "frontends/model/spec/model_step.h"
#include "report/export/csv.h"
#include "report/tables.h"
#include "report/text/heading.h"
#include "report/text/layout.h"
#include "report/views.h"
#include "serving/serving_summary.h"

namespace streamsim {
namespace {

std::string totals_of(const ServingSpec& spec, const ServingResult& serving) {
  Table table("lw");
  table.add({"Requests", fmt::format("{} completed and {} rejected, in {}", with_commas(serving.completed),
                                     with_commas(serving.rejected), to_text(serving.makespan))});
  if (serving.completed == 0) return table.text();
  table.add({"Throughput", fmt::format("{} output tokens/s, {} requests/s", rounded(serving.output_tokens_per_s),
                                       rounded(serving.requests_per_s))});
  if (const std::optional<SteadyRates>& steady = serving.steady)
    table.add(
        {"Steady state", fmt::format("{} output tokens/s: {} for each device, and {} for each user",
                                     rounded(steady->output_tokens_per_s), rounded(steady->tokens_per_s_per_device),
                                     rounded(steady->tokens_per_s_per_user))});
  if (spec.ttft_goal || spec.tpot_goal)
    table.add({"Goodput", fmt::format("{} requests/s meet the goals ({} of those sent)", rounded(serving.goodput_per_s),
                                      percent(serving.attainment()))});
  if (serving.price_per_million_tokens)
    table.add({"Price", dollars(*serving.price_per_million_tokens) + " for a million output tokens" +
                            (serving.steady ? fmt::format(", and {} in the steady state",
                                                          dollars(serving.steady->price_per_million_tokens.value_or(0)))
                                            : "")});
  if (serving.cached_tokens > 0)
    table.add(
        {"Prefix cache",
         percent(static_cast<double>(serving.cached_tokens) / serving.input_tokens) + " of input tokens were found" +
             (serving.host_cached_tokens == 0
                  ? ""
                  : fmt::format(", and {} of those were loaded from host memory",
                                percent(static_cast<double>(serving.host_cached_tokens) / serving.cached_tokens)))});
  table.add({"Longest queue", counted(serving.peak_queue, "request")});
  if (serving.preemptions > 0) table.add({"Preemptions", with_commas(serving.preemptions) + ", for want of cache"});
  if (serving.overloaded)
    table.add({"Overloaded",
               "Requests arrive faster than they are served, so waits grow for as long as the run lasts. Add replicas, "
               "or lower the rate."});
  return table.text();
}

std::string pools_of(const ServingSpec& spec, const ServingResult& serving) {
  Table table("lrrrrrrr");
  table.add({"Pool", "Most sequences", "Most tokens", "Mean batch", "Busy", "Cache a device", "Replica's tokens",
             "Peak cache"});
  for (std::size_t index = 0; index < spec.pools.size(); ++index) {
    const PoolUse& use = serving.pools[index];
    table.add({pool_name(spec, index), with_commas(spec.pools[index].max_batch),
               with_commas(spec.pools[index].max_batch_tokens), rounded(use.mean_batch), percent(use.busy),
               to_text(use.cache), with_commas(use.replica_cache_tokens), percent(use.peak_cache)});
  }
  return table.text() +
         paragraph(
             "The two limits are for each dp rank. A replica's tokens are what its cache holds at the mean "
             "length of these requests.");
}

std::string memory_of(const ServingResult& serving) {
  const MemoryUse& memory = serving.memory;
  Table table("lr");
  table.add({"Weights", to_text(memory.weights)});
  table.add({"Activations", to_text(memory.activations)});
  table.add({"Runtime and libraries", to_text(memory.workspace - serving.set_aside)});
  if (serving.set_aside > Bytes{}) table.add({"Outside the memory fraction", to_text(serving.set_aside)});
  table.add({"Cache pool", to_text(memory.kv_cache)});
  table.add({"Capacity", to_text(memory.capacity)});
  return table.text();
}

}  // namespace

Words why_it_does_not_start(const ServingResult& serving) {
  const MemoryUse& memory = serving.memory;
  if (memory.fits()) return {};
  return {fmt::format(
      "Does not fit, so the {} would not start: {} of weights, {} of activations and {} for the runtime{} leave no "
      "cache in a device's {}, and are {} too much.",
      serving.pools.size() == 1 ? "server"
      : serving.shown_pool == 0 ? "prefill pool"
                                : "decode pool",
      to_text(memory.weights), to_text(memory.activations), to_text(memory.workspace - serving.set_aside),
      serving.set_aside > Bytes{} ? fmt::format(", with {} outside the memory fraction,", to_text(serving.set_aside))
                                  : "",
      to_text(memory.capacity), to_text(memory.peak() - memory.capacity))};
}

Page::Table latency_table(const ServingResult& serving) {
  Page::Table table{{"", "Mean", "p50", "p90", "p99", "The mean, four times in five"}};
  const auto add = [&](const char* name, const Percentiles& times, std::optional<Range> range) {
    table.rows.push_back({{name},
                          cell_of(times.mean),
                          cell_of(times.p50),
                          cell_of(times.p90),
                          cell_of(times.p99),
                          {Metric{.value = times.mean, .range = range}.range_text()}});
  };
  add("First token", serving.ttft, serving.ttft_range);
  if (serving.output_tokens > serving.completed) add("Each later token", serving.tpot, serving.tpot_range);
  if (serving.output_tokens > serving.completed) add("Gap between tokens", serving.itl, {});
  add("Whole request", serving.latency, {});
  return table;
}

std::string text_report(const Scenario& scenario, const ServingResult& serving) {
  const ServingSpec& spec = *model_step(scenario).serving;
  return heading(scenario.name, describe(scenario, serving), why_it_does_not_start(serving)) +
         section("Result", totals_of(spec, serving)) +
         section("Latency", serving.completed == 0 ? "" : as_text(latency_table(serving))) +
         section("Each replica", pools_of(spec, serving)) + section("Memory of the fullest device", memory_of(serving));
}

std::string requests_csv(const ServingResult& serving) {
  const auto in_seconds = [](Time time) { return fmt::format("{:.9f}", seconds(time)); };
  const Words header = split(
      "arrival_s,input_tokens,output_tokens,status,replica,cached_tokens,preemptions,ttft_s,tpot_s,latency_s", ',');
  std::string text = csv_row(header);
  for (const RequestRecord& request : serving.requests) {
    Words cells{in_seconds(request.arrival), std::to_string(request.input_tokens),
                std::to_string(request.output_tokens), request.rejected ? "rejected" : "completed"};
    if (!request.rejected)
      cells.insert(cells.end(), {std::to_string(request.replica), std::to_string(request.cached_tokens),
                                 std::to_string(request.preemptions), in_seconds(request.ttft()),
                                 in_seconds(request.tpot()), in_seconds(request.last_token - request.arrival)});
    cells.resize(header.size());
    text += csv_row(cells);
  }
  return text;
}

}  // namespace streamsim
