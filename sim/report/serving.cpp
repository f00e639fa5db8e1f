#include "report/serving.h"

#include <fmt/core.h>

#include "report/export/csv.h"
#include "report/text/heading.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

std::string describe(const Lengths& lengths) {
  if (lengths.mean) return "about " + rounded(*lengths.mean);
  return with_commas(lengths.least) + (lengths.most > lengths.least ? " to " + with_commas(lengths.most) : "");
}

std::string pool_name(const ServingSpec& spec, std::size_t index) {
  if (spec.pools.size() == 1) return "all";
  return index == 0 ? "prefill" : "decode";
}

std::string totals_of(const ServingSpec& spec, const ServingResult& serving) {
  Table table("lw");
  table.add({"Requests", fmt::format("{} completed and {} rejected, in {}", with_commas(serving.completed),
                                     with_commas(serving.rejected), to_text(serving.makespan))});
  if (serving.completed == 0) return table.text();
  table.add({"Throughput", fmt::format("{} output tokens/s, {} requests/s", rounded(serving.output_tokens_per_s),
                                       rounded(serving.requests_per_s))});
  if (spec.ttft_goal || spec.tpot_goal)
    table.add(
        {"Goodput", fmt::format("{} requests/s meet the goals ({} of those completed)", rounded(serving.goodput_per_s),
                                percent(serving.goodput_per_s / serving.requests_per_s))});
  if (serving.price_per_million_tokens)
    table.add({"Price", dollars(*serving.price_per_million_tokens) + " for a million output tokens"});
  if (serving.cached_tokens > 0)
    table.add({"Prefix cache", percent(static_cast<double>(serving.cached_tokens) / serving.input_tokens) +
                                   " of input tokens were found"});
  if (serving.preemptions > 0) table.add({"Preemptions", with_commas(serving.preemptions) + ", for want of cache"});
  if (serving.overloaded)
    table.add({"Overloaded",
               "Requests arrive faster than they are served, so waits grow for as long as the run lasts. Add replicas, "
               "or lower the rate."});
  return table.text();
}

std::string latencies_of(const ServingResult& serving) {
  if (serving.completed == 0) return "";
  Table table("lrrrr");
  table.add({"", "Mean", "p50", "p90", "p99"});
  const auto add = [&](const char* name, const Percentiles& times) {
    table.add({name, to_text(times.mean), to_text(times.p50), to_text(times.p90), to_text(times.p99)});
  };
  add("First token", serving.ttft);
  if (serving.output_tokens > serving.completed) add("Each later token", serving.tpot);
  add("Whole request", serving.latency);
  return table.text();
}

std::string pools_of(const ServingSpec& spec, const ServingResult& serving) {
  Table table("lrrrrrr");
  table.add({"Pool", "Most sequences", "Most tokens", "Mean batch", "Busy", "Cache tokens", "Peak cache"});
  for (std::size_t index = 0; index < spec.pools.size(); ++index) {
    const PoolUse& use = serving.pools[index];
    table.add({pool_name(spec, index), with_commas(spec.pools[index].max_batch),
               with_commas(spec.pools[index].max_batch_tokens), rounded(use.mean_batch), percent(use.busy),
               with_commas(use.cache_tokens), percent(use.peak_cache)});
  }
  return table.text();
}

std::string memory_of(const MemoryUse& memory) {
  Table table("lr");
  table.add({"Weights", to_text(memory.weights)});
  table.add({"Activations and workspace", to_text(memory.activations + memory.workspace)});
  table.add({"Cache pool", to_text(memory.kv_cache)});
  table.add({"Capacity", to_text(memory.capacity)});
  return table.text();
}

void write_percentiles(JsonWriter& json, const Percentiles& times) {
  json.object(JsonWriter::one_line, [&] {
    json.key("mean").value(times.mean);
    json.key("p50").value(times.p50);
    json.key("p90").value(times.p90);
    json.key("p99").value(times.p99);
  });
}

void write_pools(JsonWriter& json, const ServingSpec& spec, const ServingResult& serving) {
  json.array(JsonWriter::lines, [&] {
    for (std::size_t index = 0; index < spec.pools.size(); ++index) {
      const PoolUse& use = serving.pools[index];
      json.object(JsonWriter::one_line, [&] {
        json.key("name").value(pool_name(spec, index));
        json.key("device").value(spec.pools[index].cluster.device.name);
        json.key("devices").value(spec.pools[index].devices());
        json.key("steps").value(use.steps);
        json.key("mean_batch").value(use.mean_batch);
        json.key("busy").value(use.busy);
        json.key("cache_tokens").value(use.cache_tokens);
        json.key("peak_cache").value(use.peak_cache);
      });
    }
  });
}

}  // namespace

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

std::string serving_text(const Scenario& scenario, const Result& result) {
  const ServingSpec& spec = *std::get<ModelStep>(scenario.source).serving;
  return heading(scenario, sides_of(result)) + section("Result", totals_of(spec, *result.serving)) +
         section("Latency", latencies_of(*result.serving)) + section("Each replica", pools_of(spec, *result.serving)) +
         section("Memory of the fullest device", memory_of(result.memory));
}

void write_serving(JsonWriter& json, const ServingSpec& spec, const ServingResult& serving) {
  json.object(JsonWriter::lines, [&] {
    json.key("submitted").value(serving.submitted);
    json.key("completed").value(serving.completed);
    json.key("rejected").value(serving.rejected);
    json.key("preemptions").value(serving.preemptions);
    json.key("input_tokens").value(serving.input_tokens);
    json.key("cached_tokens").value(serving.cached_tokens);
    json.key("output_tokens").value(serving.output_tokens);
    json.key("output_tokens_per_s").value(serving.output_tokens_per_s);
    json.key("requests_per_s").value(serving.requests_per_s);
    json.key("goodput_per_s").value(serving.goodput_per_s);
    if (serving.price_per_million_tokens) json.key("price_per_million_tokens").value(*serving.price_per_million_tokens);
    json.key("overloaded").boolean(serving.overloaded);
    write_percentiles(json.key("ttft_s"), serving.ttft);
    write_percentiles(json.key("tpot_s"), serving.tpot);
    write_percentiles(json.key("latency_s"), serving.latency);
    write_pools(json.key("pools"), spec, serving);
  });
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
