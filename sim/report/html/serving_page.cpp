#include <fmt/core.h>

#include <algorithm>

#include "frontends/model/spec/model_step.h"
#include "report/figure_table.h"
#include "report/html/run_page.h"
#include "report/serving.h"
#include "report/text/layout.h"
#include "serving/serving_summary.h"

namespace streamsim {
namespace {

constexpr std::size_t most_points = 2000;

std::string answer_of(const ServingResult& serving) {
  if (serving.completed == 0) return "No request is served.";
  return fmt::format("{} {} output tokens/s, and 99% of requests have their first token within {}.",
                     serving.overloaded ? "It is overloaded: it serves" : "It serves",
                     rounded(serving.output_tokens_per_s), to_text(serving.ttft.p99));
}

// A request's load is the number of requests that have arrived and not ended, as it arrives.
Page::Section load_of(const ServingResult& serving) {
  std::vector<RequestRecord> served;
  std::ranges::copy_if(serving.requests, std::back_inserter(served), [](const auto& each) { return !each.rejected; });
  std::ranges::stable_sort(served, {}, &RequestRecord::arrival);
  std::vector<Time> ends(served.size());
  std::ranges::transform(served, ends.begin(), &RequestRecord::last_token);
  std::ranges::sort(ends);

  const std::size_t stride = ceil_div(std::ssize(served), most_points);
  Page::Series first_token{"Requests", Page::Mark::points};
  Page::Series later_tokens = first_token;
  Page::Series in_flight{"Requests", Page::Mark::steps};
  for (std::size_t index = 0; index < served.size(); index += stride) {
    const RequestRecord& request = served[index];
    const auto ended = std::ranges::upper_bound(ends, request.arrival) - ends.begin();
    const double load = static_cast<double>(index + 1) - static_cast<double>(ended);
    const std::string label =
        fmt::format("{} tokens in, {} out", with_commas(request.input_tokens), with_commas(request.output_tokens));
    first_token.points.push_back({load, seconds(request.ttft()), label});
    if (request.output_tokens > 1) later_tokens.points.push_back({load, seconds(request.tpot()), label});
    in_flight.points.push_back({seconds(request.arrival), load, label});
  }
  const Page::Axis load{"Requests in flight on arrival"};
  return {.heading = "Latency against load",
          .paragraph = stride == 1 ? "Each point is a request." : fmt::format("One request in {} is drawn.", stride),
          .plots = {{"First token", load, {"Time to first token", Page::Unit::seconds}, {first_token}},
                    {"Each later token", load, {"Time per token", Page::Unit::seconds}, {later_tokens}},
                    {"Load over time", {"Arrival", Page::Unit::seconds}, {"Requests in flight"}, {in_flight}}}};
}

}  // namespace

Page run_page(const Scenario& scenario, const ServingResult& serving) {
  const ModelStep& step = model_step(scenario);
  const FigureTable figures({metrics_of(scenario, serving)}, {""});
  Page page{.title = scenario.name, .answer = answer_of(serving), .warnings = serving.warnings};
  page.sections.push_back(
      {.heading = "Result",
       .paragraph = fmt::format("{} on {}, {}.", step.model.name, counted(scenario.cluster.devices, "device"),
                                describe(step.serving->requests)),
       .figures =
           figures.for_page({"serving.completed", "serving.rejected", "serving.output_tokens_per_s",
                             "serving.requests_per_s", "makespan_s", "serving.preemptions", "memory.kv_cache_bytes",
                             fmt::format("serving.pools.{}.peak_cache", serving.pools.size() - 1),
                             "serving.price_per_million_tokens"})});
  if (serving.completed == 0) return page;
  page.sections.back().table = latency_table(serving);
  page.sections.push_back(load_of(serving));
  return page;
}

}  // namespace streamsim
