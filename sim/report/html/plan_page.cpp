#include <fmt/core.h>

#include <algorithm>

#include "report/html/study_pages.h"
#include "report/studies/plan.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

Page::Series series_of(std::string name, Page::Mark mark, std::span<const Option> options, const Plan& plan) {
  Page::Series series{std::move(name), mark};
  for (const Option& option : options) {
    if (!option.performance || !option.performance->runs() || (plan.by_price && !option.performance->price_per_hour))
      continue;
    series.points.push_back({plan.by_price ? *option.performance->price_per_hour : option.performance->devices,
                             seconds(option.performance->times.at(plan.latency)),
                             settings_text(option.settings) + (option.reason.empty() ? "" : ": " + option.reason)});
  }
  return series;
}

Page::Plot frontier_of(const Plan& plan) {
  const std::string latency(limited_time_names.at(plan.latency));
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
  for (const LimitedTime metric : shown_metrics(plan.spec)) table.columns.emplace_back(limited_time_names.at(metric));
  table.columns.insert(table.columns.end(), {"Tokens/s", "Memory"});
  for (const Option& option : plan.ranked) {
    const Performance& performance = *option.performance;
    const std::size_t place = table.rows.size() + 1;
    std::vector<Page::Cell> cells{
        {fmt::format("{}{}", place, option.near_tie ? " (near tie)" : ""), place},
        {layout_text(option.settings)},
        {with_commas(performance.devices), performance.devices},
        {performance.price_per_hour ? dollars(*performance.price_per_hour) : "no price", performance.price_per_hour}};
    for (const LimitedTime metric : shown_metrics(plan.spec))
      cells.push_back({to_text(performance.times.at(metric)), seconds(performance.times.at(metric))});
    cells.push_back({rounded(performance.tokens_per_s), performance.tokens_per_s});
    cells.push_back({to_text(performance.memory), performance.memory.real()});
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
  Page::Table rejected{{"Settings", "Cause", "Reason"}};
  for (const Option& option : plan.rejected)
    rejected.rows.push_back({{settings_text(option.settings)},
                             {std::string(reject_reason_names.at(static_cast<std::size_t>(option.rejection)))},
                             {option.reason}});
  if (!rejected.rows.empty()) page.sections.push_back({.heading = "Why the others lost", .table = std::move(rejected)});
  return page;
}

Page plan_page(const std::vector<PlanPoint>& points) {
  Page page{.title = "Plans", .sections = {{.heading = "Each point", .table = {{"Settings", "Answer"}}}}};
  int feasible = 0;
  for (const auto& [settings, plan, error] : points) {
    page.sections.front().table.rows.push_back(
        {{settings_text(settings)}, {plan ? answer_of(*plan) : first_line(error)}});
    if (!plan) continue;
    page.sections.emplace_back(plan_page(*plan).sections.front()).heading = settings_text(settings);
    feasible += plan->ranked.empty() ? 0 : 1;
  }
  page.answer = fmt::format("There is a feasible plan for {} of {}.", feasible, counted(std::ssize(points), "point"));
  return page;
}

}  // namespace streamsim
