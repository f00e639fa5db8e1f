#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "config/values.h"
#include "report/html/study_pages.h"
#include "report/studies/sweep.h"
#include "report/studies/sweep_lines.h"

namespace streamsim {
namespace {

constexpr std::size_t most_lines = 8;

std::size_t column_named(std::string_view name) {
  return std::ranges::find(sweep_columns(), name, &SweepColumn::name) - sweep_columns().begin();
}

Page::Axis axis_for(const SweepColumn& column) {
  return {std::string(column.title), column.unit == SweepColumn::Unit::bytes   ? Page::Unit::bytes
                                     : column.unit == SweepColumn::Unit::plain ? Page::Unit::plain
                                                                               : Page::Unit::seconds};
}

bool spans_decades(const std::vector<Page::Series>& series, double Page::Point::* coordinate) {
  std::vector<double> values;
  for (const Page::Series& each : series)
    for (const Page::Point& point : each.points) values.push_back(point.*coordinate);
  return !values.empty() && std::ranges::min(values) > 0 && std::ranges::max(values) >= 30 * std::ranges::min(values);
}

class SweepPage {
 public:
  explicit SweepPage(const Sweep& sweep) : axes_(sweep.axes), points_(sweep.points), shown_(columns_to_show(sweep)) {}

  Page build() const {
    const std::optional<Abscissa> x = abscissa_of(axes_);
    return {.title = "Sweep of " + counted(std::ssize(points_), "point"),
            .answer = answer(),
            .sections = {x ? lines(*x) : bars(), {.heading = "Every point", .table = table()}}};
  }

 private:
  bool is_ok(std::size_t point) const { return points_[point].status == PointStatus::ok; }
  bool has(std::string_view name) const { return std::ranges::count(shown_, column_named(name)) > 0; }

  std::size_t leading_column() const { return column_named(has("tokens_per_s") ? "tokens_per_s" : "makespan_s"); }

  std::string answer() const {
    const std::size_t column = leading_column();
    const bool most_is_best = has("tokens_per_s");
    std::vector<std::pair<double, std::size_t>> passing;
    for (std::size_t point = 0; point < points_.size(); ++point)
      if (const auto figure = points_[point].figures[column]; figure && is_ok(point))
        passing.emplace_back(most_is_best ? -*figure : *figure, point);
    if (passing.empty()) return "No point both fits and keeps up with its load.";
    const auto [figure, point] = std::ranges::min(passing);
    const std::string text = figure_text(column, std::abs(figure));
    return fmt::format("{} of {} are feasible, and the {}, with {}.", with_commas(std::ssize(passing)),
                       counted(std::ssize(points_), "point"),
                       most_is_best ? "highest throughput is " + text + " tokens/s" : "shortest time is " + text,
                       label_of(axes_, point));
  }

  Page::Plot plot(const Abscissa& x, std::span<const std::vector<std::size_t>> families, std::size_t column) const {
    const std::string& key = axes_[x.axis].key;
    const SweepColumn& about = sweep_columns()[column];
    Page::Plot plot{
        fmt::format("{} against {}", about.title, split(key, '.').back()), {x.title(axes_)}, axis_for(about)};
    Page::Series infeasible{"Does not fit, or is overloaded", Page::Mark::points};
    for (const std::vector<std::size_t>& family : families) {
      Page::Series line{axes_.size() == 1 ? "Feasible" : label_of(axes_, family.front(), x.axis)};
      for (const std::size_t point : family)
        if (const std::optional<double> y = points_[point].figures[column])
          (is_ok(point) ? line : infeasible).points.push_back({x.at(axes_, point), *y, label_of(axes_, point)});
      plot.series.push_back(std::move(line));
    }
    if (!infeasible.points.empty()) plot.series.push_back(std::move(infeasible));
    plot.x.log = spans_decades(plot.series, &Page::Point::x);
    plot.y.log = spans_decades(plot.series, &Page::Point::y);
    return plot;
  }

  Page::Section lines(const Abscissa& x) const {
    const std::vector<std::vector<std::size_t>> all = lines_along(x, axes_);
    std::vector<std::vector<std::size_t>> drawn;
    const std::size_t count = std::min(all.size(), most_lines);
    for (std::size_t line = 0; line < count; ++line)
      drawn.push_back(all[line * (all.size() - 1) / std::max<std::size_t>(1, count - 1)]);
    Page::Section section{.heading = "How the result moves"};
    if (count < all.size())
      section.paragraph =
          fmt::format("{} of the {} lines are drawn, evenly spread. The table has them all.", count, all.size());
    const Words plotted = has("ttft_p99_s") ? Words{"ttft_p99_s", "tpot_p99_s", "tokens_per_s"}
                                            : Words{"makespan_s", "tokens_per_s", "peak_bytes"};
    for (const std::string& name : plotted)
      if (has(name)) section.plots.push_back(plot(x, drawn, column_named(name)));
    return section;
  }

  Page::Section bars() const {
    constexpr std::size_t most_bars = 40;
    const SweepColumn& about = sweep_columns()[leading_column()];
    Page::Section section{.heading = std::string(about.title) + " of each point",
                          .bars = {axis_for(about).unit, {std::string(about.title)}}};
    if (points_.size() > most_bars) section.paragraph = fmt::format("The first {}. The table has them all.", most_bars);
    for (std::size_t point = 0; point < std::min(points_.size(), most_bars); ++point)
      if (const std::optional<double> amount = points_[point].figures[leading_column()])
        section.bars.bars.push_back(
            {label_of(axes_, point) + (is_ok(point) ? "" : fmt::format(" ({})", name_of(points_[point].status))),
             {*amount}});
    return section;
  }

  Page::Table table() const {
    Page::Table table;
    for (const Axis& axis : axes_) table.columns.push_back(axis.key);
    for (const std::size_t column : shown_) table.columns.emplace_back(sweep_columns()[column].title);
    table.columns.emplace_back("Status");
    for (const SweepPoint& point : points_) {
      std::vector<Page::Cell>& cells = table.rows.emplace_back();
      for (const std::string& value : settings_of(axes_, point.index)) cells.push_back({value, parse_number(value)});
      for (const std::size_t column : shown_)
        cells.push_back({figure_text(column, point.figures[column]), point.figures[column]});
      cells.push_back({point.error ? cause_text(*point.error) : std::string(name_of(point.status))});
    }
    return table;
  }

  const Axes& axes_;
  const std::vector<SweepPoint>& points_;
  std::vector<std::size_t> shown_;
};

}  // namespace

Page sweep_page(const Sweep& sweep) { return SweepPage(sweep).build(); }

}  // namespace streamsim
