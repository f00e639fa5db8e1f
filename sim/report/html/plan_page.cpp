#include <fmt/core.h>

#include <algorithm>

#include "report/html/study_pages.h"
#include "report/studies/plan.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

std::string with_capital(std::string text) {
  text.front() = static_cast<char>(std::toupper(text.front()));
  return text;
}

// What sets the options apart from left to right. On pinned devices they all cost the same.
struct Across {
  Page::Axis axis;
  std::function<double(const Performance&)> of;
};

Across across_of(const Plan& plan, LimitedTime upright) {
  const auto cost = [&plan](const Performance& performance) -> double {
    return plan.by_price ? performance.price_per_hour.value_or(0) : performance.devices;
  };
  std::set<double> costs;
  for (const std::vector<Option>* options : {&plan.ranked, &plan.rejected})
    for (const Option& option : *options)
      if (option.performance) costs.insert(cost(*option.performance));
  if (costs.size() > 1) return {{plan.by_price ? "Dollars an hour" : "Devices"}, cost};
  if (plan.spec.phase != Phase::serve)
    return {{"Memory of the fullest device", Page::Unit::bytes},
            [](const Performance& performance) { return performance.memory.real(); }};
  const LimitedTime other = is_tpot(upright) ? ttft_p99 : tpot_p99;
  return {{with_capital(time_label(other)), Page::Unit::seconds},
          [other](const Performance& performance) { return seconds(performance.times.at(other)); }};
}

// An option that fails is drawn only where it misses this limit, so that none looks better than the best.
Page::Plot plot_of(const Plan& plan, LimitedTime metric) {
  const auto limit = std::ranges::find(plan.spec.limits, metric, &Limit::metric);
  const bool is_limited = limit != plan.spec.limits.end();
  const Across across = across_of(plan, metric);
  std::vector<double> places;
  const auto series_of = [&](std::string name, std::span<const Option> options, bool misses) {
    Page::Series series{std::move(name), Page::Mark::points};
    for (const Option& option : options) {
      if (!option.performance || !option.performance->has_room()) continue;
      const Time time = option.performance->times.at(metric);
      const bool holds = option.is_feasible() || option.rejection == RejectReason::outranked;
      if (misses ? !is_limited || time <= limit->most : !holds) continue;
      places.push_back(across.of(*option.performance));
      series.points.push_back({places.back(), seconds(time),
                               fmt::format("{}: {}", hardware_text(option.hardware), layout_text(option.settings))});
    }
    return series;
  };
  const std::span<const Option> best = std::span(plan.ranked).first(plan.ranked.empty() ? 0 : 1);
  std::vector<Option> others(plan.ranked.begin() + std::ssize(best), plan.ranked.end());
  others.insert(others.end(), plan.rejected.begin(), plan.rejected.end());
  const bool binds = limited_time_names.at(metric) == plan.binding;
  Page::Plot plot{with_capital(time_label(metric)) + (binds ? ": the limit that binds" : ""),
                  across.axis,
                  {with_capital(time_label(metric)), Page::Unit::seconds, true},
                  {series_of("Best", best, false), series_of("Misses this limit", others, true),
                   series_of("Meets every limit", others, false)}};
  std::erase_if(plot.series, [](const Page::Series& series) { return series.points.empty(); });
  if (is_limited && !places.empty())
    plot.series.push_back({"Limit of " + to_text(limit->most),
                           Page::Mark::guide,
                           {{0.95 * std::ranges::min(places), seconds(limit->most)},
                            {1.05 * std::ranges::max(places), seconds(limit->most)}}});
  return plot;
}

std::vector<Page::Figure> figures_of(const Option& best, const PlanSpec& spec) {
  constexpr double hours_in_a_month = 730;
  const Performance& performance = *best.performance;
  std::vector<Page::Figure> figures{{"Devices", with_commas(performance.devices), hardware_text(best.hardware)}};
  if (const std::optional<double> price = performance.price_per_hour)
    figures.push_back({"Price an hour", dollars(*price), dollars(hours_in_a_month * *price) + " a month"});
  for (const LimitedTime metric : shown_metrics(spec)) {
    const auto limit = std::ranges::find(spec.limits, metric, &Limit::metric);
    figures.push_back({with_capital(time_label(metric)), to_text(performance.times.at(metric)),
                       limit == spec.limits.end() ? "no limit" : "the limit is " + to_text(limit->most)});
  }
  figures.push_back(
      {spec.phase == Phase::serve ? "Output tokens a second" : "Tokens a second", rounded(performance.tokens_per_s)});
  return figures;
}

Page::Section choice_of(const Plan& plan) {
  Page::Section choice{.heading = "The choice",
                       .paragraph = question_of(plan.spec) + " " + join(remarks_on(plan), " ")};
  if (!plan.ranked.empty()) choice.figures = figures_of(plan.ranked.front(), plan.spec);
  choice.plots.push_back(plot_of(plan, plan.latency));
  for (const Limit& limit : plan.spec.limits)
    if (limit.metric != plan.latency) choice.plots.push_back(plot_of(plan, limit.metric));
  std::erase_if(choice.plots, [](const Page::Plot& plot) { return plot.series.empty(); });
  return choice;
}

// The devices and, where any option has one, the price.
Page::Table cost_columns(const std::vector<Option>& options) {
  const bool has_price =
      std::ranges::any_of(options, [](const Option& each) { return each.hardware.price_per_hour().has_value(); });
  Page::Table table{has_price ? Words{"Devices", "Price an hour"} : Words{"Devices"}};
  for (const Option& option : options) {
    const std::optional<double> price = option.hardware.price_per_hour();
    table.rows.push_back({{hardware_text(option.hardware)}});
    if (has_price) table.rows.back().push_back({price ? dollars(*price) : "", price});
  }
  return table;
}

Page::Table options_table(const std::vector<Option>& options, const PlanSpec& spec) {
  Page::Table table = cost_columns(options);
  const bool serves = spec.phase == Phase::serve;
  for (const LimitedTime metric : shown_metrics(spec)) table.columns.push_back(with_capital(time_label(metric)));
  if (!serves) table.columns.insert(table.columns.end(), {"Tokens a second", "Memory"});
  table.columns.emplace_back("Settings");
  for (std::size_t row = 0; row < options.size(); ++row) {
    const Performance& performance = *options[row].performance;
    std::vector<Page::Cell>& cells = table.rows[row];
    for (const LimitedTime metric : shown_metrics(spec)) cells.push_back(cell_of(performance.times.at(metric)));
    if (!serves)
      cells.insert(cells.end(),
                   {{rounded(performance.tokens_per_s), performance.tokens_per_s}, cell_of(performance.memory)});
    cells.push_back({layout_text(options[row].settings)});
  }
  return table;
}

Page::Table ranking_of(const Plan& plan) {
  Page::Table table = options_table(plan.ranked, plan.spec);
  table.columns.insert(table.columns.begin(), "Place");
  for (std::size_t row = 0; row < table.rows.size(); ++row)
    table.rows[row].insert(table.rows[row].begin(),
                           {fmt::format("{}{}", row + 1, plan.ranked[row].near_tie ? " (near tie)" : ""), row + 1});
  table.rows.front().front().tone = Page::Tone::best;
  return table;
}

Page::Table losers_table(const Plan& plan) {
  Page::Table table = cost_columns(plan.rejected);
  table.columns.insert(table.columns.end(), {"Why", "Settings"});
  for (std::size_t row = 0; row < table.rows.size(); ++row)
    table.rows[row].insert(table.rows[row].end(), {Page::Cell{spelt_out(plan.rejected[row].reason)},
                                                   Page::Cell{layout_text(plan.rejected[row].settings)}});
  return table;
}

}  // namespace

void add_terms(Page& page) {
  std::string text;
  for (const Page::Section& section : page.sections) {
    text += join(section.table.columns, " ") + " ";
    for (const std::vector<Page::Cell>& row : section.table.rows) text += row.back().text + " ";
  }
  Page::Table table{{"Term", "Meaning"}};
  for (const auto& [term, meaning] : terms_in(text)) table.rows.push_back({{term}, {meaning}});
  if (!table.rows.empty()) page.sections.push_back({.heading = "Terms", .table = std::move(table)});
}

Page plan_page(const Plan& plan) {
  Page page{.title = "Plan", .answer = answer_of(plan), .sections = {choice_of(plan)}};
  std::vector<Page::Section>& sections = page.sections;
  if (!plan.savings.empty())
    sections.push_back({.heading = "What would save more", .paragraph = join(savings_of(plan), " ")});
  if (!plan.ranked.empty()) {
    if (plan.spec.device_types.size() > 1)
      sections.push_back({.heading = "The best on each kind of device",
                          .paragraph = join(unusable_devices_of(plan), " "),
                          .table = options_table(plan.by_device, plan.spec)});
    if (const Words& launch = plan.ranked.front().launch; !launch.empty())
      sections.push_back({.heading = "To launch it", .listing = join(launch, "\n")});
    if (const std::optional<Option>& safe = plan.slower->best; safe && !safe->launch.empty())
      sections.push_back({.heading = "To launch the safe choice", .listing = join(safe->launch, "\n")});
    sections.push_back({.heading = "Ranked", .table = ranking_of(plan)});
  }
  if (!plan.rejected.empty())
    sections.push_back({.heading = "Why the others lost, cheapest first", .table = losers_table(plan)});
  add_terms(page);
  return page;
}

Page plan_page(const std::vector<PlanPoint>& points) {
  Page page{.title = "Plans", .sections = {{.heading = "Each point", .table = {{"Settings", "Answer"}}}}};
  int feasible = 0;
  for (const auto& [settings, plan, error] : points) {
    page.sections.front().table.rows.push_back(
        {{settings_text(settings)}, {plan ? answer_of(*plan) : first_line(error)}});
    if (!plan) continue;
    Page::Section& choice = page.sections.emplace_back(choice_of(*plan));
    choice.heading = settings_text(settings);
    if (plan->ranked.empty()) continue;
    choice.listing = join(plan->ranked.front().launch, "\n");
    ++feasible;
  }
  page.answer = fmt::format("There is a feasible plan for {} of {}.", feasible, counted(std::ssize(points), "point"));
  return page;
}

}  // namespace streamsim
