#include <fmt/core.h>

#include <algorithm>

#include <set>
#include "core/format.h"
#include "frontends/model/spec/model_step.h"
#include "report/figure_table.h"
#include "report/html/run_page.h"
#include "report/serving.h"
#include "report/text/layout.h"
#include "serving/serving_summary.h"
#include "serving/statistics.h"

namespace streamsim {
namespace {

constexpr std::size_t most_points = 2000;

std::string answer_of(const ServingResult& serving) {
  if (serving.completed == 0)
    return serving.memory.fits() ? "No request is served." : why_it_does_not_start(serving).front();
  return fmt::format("{} {} output tokens/s, and 99% of requests have their first token within {}.",
                     serving.overloaded ? "It is overloaded: it serves" : "It serves",
                     rounded(serving.output_tokens_per_s), to_text(serving.ttft.p99));
}

// Of each stretch of changes, the highest, the lowest and the last are drawn, so that no peak is lost.
Page::Series over_time(std::string name, const Levels& levels) {
  const std::size_t stride = ceil_div(std::ssize(levels), most_points);
  Page::Series series{std::move(name), Page::Mark::steps};
  for (std::size_t first = 0; first < levels.size(); first += stride) {
    const auto stretch = std::span(levels).subspan(first, std::min(stride, levels.size() - first));
    const auto [lowest, highest] =
        std::ranges::minmax_element(stretch, {}, [](const auto& level) { return level.second; });
    for (const auto& [time, level] : std::set{*lowest, *highest, stretch.back()})
      series.points.push_back({seconds(time), static_cast<double>(level)});
  }
  return series;
}

Page::Section queue_of(const ServingResult& serving) {
  Page::Series queued = over_time("Waiting", requests_waiting(serving.requests));
  queued.points.push_back({seconds(serving.makespan), 0});
  const Page::Axis time{"Time", Page::Unit::seconds};
  return {
      .heading = "Load and queue",
      .paragraph = fmt::format("At most {} waited for a first step at once.", counted(serving.peak_queue, "request")),
      .plots = {{"Load over time",
                 time,
                 {"Requests in flight"},
                 {over_time("Requests", requests_in_flight(serving.requests))}},
                {"Queue over time", time, {"Requests waiting"}, {queued}}}};
}

// With its goal, if it has one, as a line across.
std::vector<Page::Series> with_goal(const Page::Series& requests, std::optional<Time> goal) {
  if (!goal || requests.points.empty()) return {requests};
  const auto [least, most] = std::ranges::minmax(requests.points, {}, &Page::Point::x);
  return {requests, {"Goal", Page::Mark::guide, {{least.x, seconds(*goal)}, {most.x, seconds(*goal)}}}};
}

std::string goals_of(const ServingSpec& spec, const ServingResult& serving) {
  Words goals;
  if (spec.ttft_goal) goals.push_back(to_text(*spec.ttft_goal) + " to the first token");
  if (spec.tpot_goal) goals.push_back(to_text(*spec.tpot_goal) + " for each later token");
  if (goals.empty() || serving.completed == 0) return "";
  return fmt::format(" {} of the requests meet the goals of {}: a goodput of {} a second.",
                     percent(serving.attainment()), join(goals, " and "), rounded(serving.goodput_per_s));
}

// A request's load is the number of requests that have arrived and not ended, as it arrives.
Page::Section load_of(const ServingSpec& spec, const ServingResult& serving) {
  std::vector<RequestRecord> served;
  std::ranges::copy_if(serving.requests, std::back_inserter(served), [](const auto& each) { return !each.rejected; });
  std::ranges::stable_sort(served, {}, &RequestRecord::arrival);
  std::vector<Time> ends(served.size());
  std::ranges::transform(served, ends.begin(), &RequestRecord::last_token);
  std::ranges::sort(ends);

  const std::size_t stride = ceil_div(std::ssize(served), most_points);
  Page::Series first_token{"Requests", Page::Mark::points};
  Page::Series later_tokens = first_token;
  for (std::size_t index = 0; index < served.size(); index += stride) {
    const RequestRecord& request = served[index];
    const auto ended = std::ranges::upper_bound(ends, request.arrival) - ends.begin();
    const double load = static_cast<double>(index + 1) - static_cast<double>(ended);
    const std::string label =
        fmt::format("{} tokens in, {} out", with_commas(request.input_tokens), with_commas(request.output_tokens));
    first_token.points.push_back({load, seconds(request.ttft()), label});
    if (request.output_tokens > 1) later_tokens.points.push_back({load, seconds(request.tpot()), label});
  }
  const Page::Axis load{"Requests in flight on arrival"};
  return {
      .heading = "Latency against load",
      .paragraph = stride == 1 ? "Each point is a request." : fmt::format("One request in {} is drawn.", stride),
      .plots = {
          {"First token", load, {"Time to first token", Page::Unit::seconds}, with_goal(first_token, spec.ttft_goal)},
          {"Each later token",
           load,
           {"Time per token", Page::Unit::seconds},
           with_goal(later_tokens, spec.tpot_goal)}}};
}

}  // namespace

Page run_page(const Scenario& scenario, const ServingResult& serving) {
  const ModelStep& step = model_step(scenario);
  const FigureTable figures({metrics_of(scenario, serving)}, {""});
  Page page{.title = scenario.name, .answer = answer_of(serving), .warnings = serving.warnings};
  page.sections.push_back(
      {.heading = "Result",
       .paragraph = fmt::format("{} on {}, {}.{}", step.model.name, counted(scenario.cluster.devices, "device"),
                                describe(step.serving->requests), goals_of(*step.serving, serving)),
       .figures = figures.for_page(
           {"serving.completed", "serving.rejected", "serving.output_tokens_per_s", "serving.requests_per_s",
            "makespan_s", "serving.preemptions", "memory.kv_cache_bytes",
            fmt::format("serving.pools.{}.peak_cache", serving.pools.size() - 1), "serving.price_per_million_tokens",
            "serving.steady.output_tokens_per_s", "serving.steady.tokens_per_s_per_device",
            "serving.steady.tokens_per_s_per_user", "serving.steady.price_per_million_tokens"})});
  if (serving.completed == 0) return page;
  page.sections.back().table = latency_table(serving);
  page.sections.push_back(load_of(*step.serving, serving));
  page.sections.push_back(queue_of(serving));
  return page;
}

}  // namespace streamsim
