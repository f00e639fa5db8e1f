#include "report/studies/compared_sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "report/json/json.h"
#include "report/studies/sweep.h"
#include "report/studies/sweep_lines.h"
#include "report/tables.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

// Along one line. A gain may also end again, where compute outgrows communication.
std::string threshold_of(const ComparedSweep& sweep, const SweepSettings& settings, const Abscissa& x,
                         std::vector<std::size_t> line) {
  std::erase_if(line, [&](std::size_t point) { return sweep.points[point].error.has_value(); });
  const auto pays = [&](std::size_t point) { return sweep.points[point].pays(); };
  const auto value = [&](std::size_t point) { return x.column.cells[settings.value_of(x.column.axis, point)].text; };
  const std::string& key = x.column.key;
  const auto first = std::ranges::find_if(line, pays);
  if (first == line.end()) return fmt::format("is not sure to pay at any {} tried", key);
  std::string text = first == line.begin()
                         ? fmt::format("pays already at {} {}, the least that ran", key, value(*first))
                         : fmt::format("starts to pay between {} {} and {}", key, value(first[-1]), value(*first));
  const auto lapse = std::find_if_not(first, line.end(), pays);
  return lapse == line.end() ? text : fmt::format("{}, but is not sure to at {}", text, value(*lapse));
}

Words thresholds_of(const ComparedSweep& sweep) {
  const SweepSettings settings(sweep.axes, SweepSettings::varying);
  const std::optional<Abscissa> x = abscissa_of(settings);
  if (!x)
    return {fmt::format("Overlap is sure to pay at {} of {}.",
                        std::ranges::count_if(sweep.points, &ComparedPoint::pays),
                        counted(std::ssize(sweep.points), "point"))};
  Words sentences;
  for (const std::vector<std::size_t>& line : lines_along(*x, settings)) {
    const std::string others = settings.label(line.front(), x->column.axis);
    sentences.push_back(fmt::format("{} {}.", others.empty() ? "Overlap" : fmt::format("With {}, overlap", others),
                                    threshold_of(sweep, settings, *x, line)));
  }
  return sentences;
}

Page::Section compared_points(const ComparedSweep& sweep) {
  const SweepSettings settings(sweep.axes, SweepSettings::varying);
  Page::Section part{.heading = "Every point",
                     .paragraph = "Overlap pays where the step fits and the whole range of the speedup is above 1."};
  part.table.columns = settings.keys();
  part.table.columns.insert(part.table.columns.end(), {"Single-stream", "Multi-stream", "Speedup", "Schedule"});
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    const ComparedPoint& point = sweep.points[index];
    std::vector<Page::Cell>& row = part.table.rows.emplace_back(settings.cells(index));
    if (point.error)
      row.insert(row.end(), {{}, {}, {}, {"error: " + cause_text(*point.error)}});
    else
      row.insert(row.end(), {{point.single.text(), point.single.number()},
                             {point.multi.text(), point.multi.number()},
                             {speedup_text(point.speedup, point.range), point.speedup},
                             {point.fits ? point.schedule : "does not fit"}});
    if (point.error || !point.fits) row.back().tone = Page::Tone::failed;
  }
  return part;
}

Page::Plot speedup_plot(const ComparedSweep& sweep, const SweepSettings& settings, const Abscissa& x) {
  constexpr std::size_t most_series = 8;
  constexpr double decades = 30;
  Page::Plot plot{"Speedup from more streams", {x.title()}, {"Speedup"}};
  const std::vector<std::vector<std::size_t>> all = lines_along(x, settings);
  Page::Series low{"Low end of the range", Page::Mark::guide};
  Page::Series high{"High end of the range", Page::Mark::guide};
  for (const std::vector<std::size_t>& line : std::span(all).first(std::min(all.size(), most_series))) {
    Page::Series& series = plot.series.emplace_back(
        Page::Series{all.size() == 1 ? "Speedup" : settings.label(line.front(), x.column.axis)});
    for (const std::size_t index : line) {
      const ComparedPoint& point = sweep.points[index];
      if (point.error) continue;
      series.points.push_back({x.at(settings, index), point.speedup, point.schedule});
      low.points.push_back({series.points.back().x, point.range.low});
      high.points.push_back({series.points.back().x, point.range.high});
    }
  }
  if (all.size() == 1) plot.series.insert(plot.series.end(), {low, high});
  const double first = x.at(settings, all.front().front());
  plot.x.log = first > 0 && x.at(settings, all.front().back()) >= decades * first;
  return plot;
}

}  // namespace

std::string compared_sweep_text(const ComparedSweep& sweep) {
  const SweepSettings settings(sweep.axes, SweepSettings::varying);
  std::string text;
  for (const std::string& sentence : thresholds_of(sweep)) text += paragraph(sentence, "");
  Table errors("lw");
  for (std::size_t index = 0; index < sweep.points.size(); ++index)
    if (const auto& error = sweep.points[index].error) errors.add({settings.label(index), cause_text(*error)});
  return text + as_text(compared_points(sweep)) + section("Errors", errors.text());
}

Page compared_sweep_page(const ComparedSweep& sweep) {
  const SweepSettings settings(sweep.axes, SweepSettings::varying);
  const Words thresholds = thresholds_of(sweep);
  Page page{.title = "Overlap at " + counted(std::ssize(sweep.points), "point"),
            .answer = thresholds.front(),
            .warnings = warnings_of(sweep)};
  if (const std::optional<Abscissa> x = abscissa_of(settings))
    page.sections.push_back({.heading = "Where overlap pays",
                             .paragraph = join({thresholds.begin() + 1, thresholds.end()}, " "),
                             .plots = {speedup_plot(sweep, settings, *x)}});
  page.sections.push_back(compared_points(sweep));
  return page;
}

DescribeComparison describe_comparison(Detail detail) {
  return [detail](const Scenario& scenario, const Comparison& comparison) {
    return as_a_point(json_report(scenario, comparison, detail));
  };
}

std::string compared_sweep_json(const ComparedSweep& sweep) {
  Sweep plain{sweep.axes};
  for (const ComparedPoint& point : sweep.points)
    plain.points.push_back({.index = plain.points.size(), .error = point.error, .description = point.description});
  return sweep_json(plain);
}

Words warnings_of(const ComparedSweep& sweep) {
  Sweep plain;
  for (const ComparedPoint& point : sweep.points) plain.points.push_back({.warnings = point.warnings});
  return plain.warnings();
}

}  // namespace streamsim
