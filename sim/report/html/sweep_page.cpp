#include <fmt/core.h>

#include <algorithm>

#include "report/html/study_pages.h"
#include "report/studies/sweep.h"
#include "report/studies/sweep_lines.h"
#include "report/studies/sweep_ranking.h"

namespace streamsim {
namespace {

constexpr std::size_t most_lines = 8;

Page::Axis axis_for(const SweepColumn& column) {
  return {std::string(column.title), column.unit == SweepColumn::Unit::bytes     ? Page::Unit::bytes
                                     : column.unit == SweepColumn::Unit::seconds ? Page::Unit::seconds
                                                                                 : Page::Unit::plain};
}

bool spans_decades(const std::vector<Page::Series>& series, double Page::Point::* coordinate) {
  std::vector<double> values;
  for (const Page::Series& each : series)
    for (const Page::Point& point : each.points) values.push_back(point.*coordinate);
  return !values.empty() && std::ranges::min(values) > 0 && std::ranges::max(values) >= 30 * std::ranges::min(values);
}

class SweepPage {
 public:
  explicit SweepPage(const Sweep& sweep)
      : settings_(sweep.axes, SweepSettings::varying),
        ranking_(sweep),
        points_(sweep.points),
        shown_(columns_to_show(sweep)) {}

  Page build() const {
    const std::optional<Abscissa> x = abscissa_of(settings_);
    return {.title = "Sweep of " + counted(std::ssize(points_), "point"),
            .answer = ranking_.answer(settings_),
            .sections = {x ? lines(*x) : bars(), {.heading = "Every point", .table = table()}}};
  }

 private:
  using Family = std::vector<std::size_t>;

  bool has(std::string_view name) const { return std::ranges::count(shown_, sweep_column(name)) > 0; }
  bool has_failed(const SweepPoint& point) const { return ranking_.tone_of(point) == Page::Tone::failed; }

  Page::Plot plot(const Abscissa& x, std::span<const Family> families, const Page::Axis& y,
                  const auto& figure_of) const {
    Page::Plot plot{fmt::format("{} against {}", y.title, x.column.name), {x.title()}, y};
    Page::Series infeasible{has("ttft_p99_s") ? "Overloaded, or rejects requests" : "Does not fit", Page::Mark::points};
    Page::Series best{"Best", Page::Mark::ring};
    for (const Family& family : families) {
      const std::string others = settings_.label(family.front(), x.column.axis);
      Page::Series line{others.empty() ? "Feasible" : others};
      for (const std::size_t index : family) {
        const std::optional<double> figure = figure_of(points_[index]);
        if (!figure) continue;
        const Page::Point point{x.at(settings_, index), *figure, settings_.label(index)};
        (has_failed(points_[index]) ? infeasible : line).points.push_back(point);
        if (ranking_.is_best(points_[index])) best.points.push_back(point);
      }
      plot.series.push_back(std::move(line));
    }
    for (const Page::Series& series : {infeasible, best})
      if (!series.points.empty()) plot.series.push_back(series);
    plot.x.log = spans_decades(plot.series, &Page::Point::x);
    plot.y.log = spans_decades(plot.series, &Page::Point::y);
    return plot;
  }

  // Evenly spread, with the line of the best point in place of its nearest.
  std::vector<Family> lines_to_draw(const std::vector<Family>& all) const {
    const std::size_t count = std::min(all.size(), most_lines);
    std::vector<std::ptrdiff_t> places;
    for (std::ptrdiff_t line = 0; line < static_cast<std::ptrdiff_t>(count); ++line)
      places.push_back(line * (std::ssize(all) - 1) /
                       std::max<std::ptrdiff_t>(1, static_cast<std::ptrdiff_t>(count) - 1));
    if (const SweepPoint* best = ranking_.best()) {
      const auto holds_it = [&](const Family& family) { return std::ranges::count(family, best->index) > 0; };
      const std::ptrdiff_t place = std::ranges::find_if(all, holds_it) - all.begin();
      *std::ranges::min_element(places, {}, [&](std::ptrdiff_t other) { return std::abs(other - place); }) = place;
    }
    std::vector<Family> drawn(count);
    std::ranges::transform(places, drawn.begin(), [&](std::ptrdiff_t place) { return all[place]; });
    return drawn;
  }

  Page::Axis ranked_axis() const { return {ranking_.title(), axis_for(sweep_columns()[ranking_.column()]).unit}; }

  Page::Section lines(const Abscissa& x) const {
    const std::vector<Family> all = lines_along(x, settings_);
    const std::vector<Family> drawn = lines_to_draw(all);
    Page::Section section{.heading = "How the result moves"};
    if (drawn.size() < all.size())
      section.paragraph =
          fmt::format("{} of the {} lines are drawn, evenly spread. The table has them all.", drawn.size(), all.size());
    const Words plotted = has("ttft_p99_s") ? Words{"ttft_p99_s", "tpot_p99_s", "tokens_per_s"}
                                            : Words{"makespan_s", "tokens_per_s", "peak_bytes"};
    for (const std::string& name : plotted)
      if (has(name))
        section.plots.push_back(plot(x, drawn, axis_for(sweep_columns()[sweep_column(name)]),
                                     [&](const SweepPoint& point) { return point.figure(name); }));
    const auto is_ranked = [&](const Page::Plot& each) { return each.y.title == ranking_.title(); };
    if (ranking_.best() != nullptr && std::ranges::none_of(section.plots, is_ranked))
      section.plots.push_back(
          plot(x, drawn, ranked_axis(), [&](const SweepPoint& point) { return ranking_.figure_of(point); }));
    return section;
  }

  Page::Section bars() const {
    constexpr std::size_t most_bars = 40;
    Page::Section section{.heading = ranking_.title() + ", by point", .bars = {ranked_axis().unit, {ranking_.title()}}};
    if (points_.size() > most_bars)
      section.paragraph = fmt::format("The first {}, and the best. The table has them all.", most_bars);
    for (const SweepPoint& point : points_) {
      const std::optional<double> amount = ranking_.figure_of(point);
      if (!amount || (point.index >= most_bars && !ranking_.is_best(point))) continue;
      const Page::Tone tone = ranking_.tone_of(point);
      const std::string note = tone == Page::Tone::plain ? "" : fmt::format(" ({})", ranking_.status_of(point));
      section.bars.bars.push_back({settings_.label(point.index) + note, {*amount}, tone});
    }
    return section;
  }

  // The status comes first, where a narrow window cannot push it out of sight.
  Page::Table table() const {
    Page::Table table{settings_.keys()};
    table.columns.insert(table.columns.begin(), "Status");
    for (const std::size_t column : shown_) table.columns.emplace_back(sweep_columns()[column].title);
    for (const SweepPoint& point : points_) {
      std::vector<Page::Cell>& cells = table.rows.emplace_back(settings_.cells(point.index));
      cells.insert(cells.begin(), {ranking_.status_of(point), {}, ranking_.tone_of(point)});
      for (const std::size_t column : shown_)
        cells.push_back({figure_text(column, point.figures[column]), point.figures[column]});
      if (point.error) cells.push_back({cause_text(*point.error)});
    }
    if (std::ranges::any_of(points_, [](const SweepPoint& point) { return point.error.has_value(); }))
      table.columns.emplace_back("Cause");
    return table;
  }

  SweepSettings settings_;
  SweepRanking ranking_;
  const std::vector<SweepPoint>& points_;
  std::vector<std::size_t> shown_;
};

}  // namespace

Page sweep_page(const Sweep& sweep) { return SweepPage(sweep).build(); }

}  // namespace streamsim
