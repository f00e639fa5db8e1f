#include <fmt/core.h>

#include <algorithm>

#include "report/html/study_pages.h"
#include "report/studies/plan_words.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

Page::Series series_of(std::string name, Page::Mark mark, std::span<const Option> options, const Plan& plan) {
  Page::Series series{std::move(name), mark};
  for (const Option& option : options) {
    if (!option.reading || !option.reading->runs() || (plan.by_price && !option.reading->price_per_hour)) continue;
    series.points.push_back({plan.by_price ? *option.reading->price_per_hour : option.reading->devices,
                             seconds(option.reading->times.at(plan.latency)),
                             settings_text(option.settings) + (option.reason.empty() ? "" : ": " + option.reason)});
  }
  return series;
}

Page::Plot frontier_of(const Plan& plan) {
  const std::string latency(metric_names.at(plan.latency));
  Page::Plot plot{
      "Cost against " + latency, {plan.by_price ? "Dollars an hour" : "Devices"}, {latency, Page::Unit::seconds}};
  const std::span<const Option> best = std::span(plan.ranked).first(plan.ranked.empty() ? 0 : 1);
  plot.series = {series_of("Best", Page::Mark::points, best, plan),
                 series_of("Frontier", Page::Mark::line, plan.frontier, plan),
                 series_of("Feasible", Page::Mark::points, std::span(plan.ranked).subspan(best.size()), plan),
                 series_of("Rejected", Page::Mark::points, plan.rejected, plan)};
  std::erase_if(plot.series, [](const Page::Series& series) { return series.points.empty(); });
  std::vector<double> costs;
  for (const Page::Series& series : plot.series)
    for (const Page::Point& point : series.points) costs.push_back(point.x);
  for (const Limit& limit : plan.spec.limits)
    if (limit.metric == plan.latency && !costs.empty())
      plot.series.push_back(
          {"Limit",
           Page::Mark::guide,
           {{std::ranges::min(costs), seconds(limit.most)}, {std::ranges::max(costs), seconds(limit.most)}}});
  return plot;
}

Page::Table ranking_of(const Plan& plan) {
  Page::Table table{{"Place", "Settings", "Devices", "An hour"}};
  for (const Metric metric : shown_metrics(plan.spec)) table.columns.emplace_back(metric_names.at(metric));
  table.columns.insert(table.columns.end(), {"Tokens/s", "Memory"});
  for (const Option& option : plan.ranked) {
    const Reading& reading = *option.reading;
    const std::size_t place = table.rows.size() + 1;
    std::vector<Page::Cell> cells{
        {fmt::format("{}{}", place, option.near_tie ? " (near tie)" : ""), place},
        {layout_text(option.settings)},
        {with_commas(reading.devices), reading.devices},
        {reading.price_per_hour ? dollars(*reading.price_per_hour) : "no price", reading.price_per_hour}};
    for (const Metric metric : shown_metrics(plan.spec))
      cells.push_back({to_text(reading.times.at(metric)), seconds(reading.times.at(metric))});
    cells.push_back({rounded(reading.tokens_per_s), reading.tokens_per_s});
    cells.push_back({to_text(reading.memory), reading.memory.real()});
    table.rows.push_back(std::move(cells));
  }
  return table;
}

}  // namespace

Page plan_page(const Plan& plan) {
  Page page{.title = "Plan", .answer = answer_of(plan)};
  Page::Section& first = page.sections.emplace_back(
      Page::Section{.heading = "The choice", .paragraph = question_of(plan.spec) + " " + join(remarks_on(plan), " ")});
  if (Page::Plot frontier = frontier_of(plan); !frontier.series.empty()) first.plots.push_back(std::move(frontier));
  if (!plan.ranked.empty()) page.sections.push_back({.heading = "Ranked", .table = ranking_of(plan)});
  Page::Table losers{{"Settings", "Cause", "Reason"}};
  for (const Option& option : plan.rejected)
    losers.rows.push_back({{settings_text(option.settings)},
                           {std::string(loss_names.at(static_cast<std::size_t>(option.loss)))},
                           {option.reason}});
  if (!losers.rows.empty()) page.sections.push_back({.heading = "Why the others lost", .table = std::move(losers)});
  return page;
}

}  // namespace streamsim
