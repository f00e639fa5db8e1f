#include <fmt/core.h>

#include <algorithm>

#include "report/studies/validation.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

// A series for each source, unless there are more than a legend can hold.
Page::Plot plot_of_key(const std::string& key, const Validation& validation) {
  constexpr std::size_t most_series = 12;
  const Page::Unit unit = unit_of_key(key);
  const bool is_log = unit != Page::Unit::bytes;
  Page::Plot plot{key, {"Measured", unit, is_log}, {"Predicted", unit, is_log}, {}, true};
  Page::Series all{"Runs", Page::Mark::points};
  for (const ScoredRun& run : validation.runs) {
    const auto value = std::ranges::find(run.values, key, &ScoredValue::key);
    if (value == run.values.end() || !value->predicted) continue;
    all.points.push_back({value->measured, *value->predicted, run.id});
    const std::string name = source_label(run.source);
    auto series = std::ranges::find(plot.series, name, &Page::Series::name);
    if (series == plot.series.end()) series = plot.series.insert(series, {name, Page::Mark::points});
    series->points.push_back(all.points.back());
  }
  if (plot.series.size() == 1 || plot.series.size() > most_series) plot.series = {std::move(all)};
  return plot;
}

}  // namespace

Page validation_page(const Validation& validation) {
  Page::Section plots{.heading = "Predicted against measured", .paragraph = "A point on the diagonal is exact."};
  for (const KeyScore& score : validation.scores) plots.plots.push_back(plot_of_key(score.key, validation));
  const KeyScore& main = *std::ranges::max_element(validation.scores, {}, &KeyScore::count);
  Page page{.title = "Validation",
            .answer = fmt::format("{} The mean error of {} is {}, over {}.", validation_tally(validation), main.key,
                                  percent(main.mean), counted(main.count, "run")),
            .warnings = validation_warnings(validation)};
  page.sections.push_back({.heading = "Error",
                           .paragraph = "As a share of the measurement. The bias is the mean of the signed errors: "
                                        "above 0, predictions are too high.",
                           .table = errors_by_key(validation)});
  page.sections.push_back(std::move(plots));
  if (Page::Table sources = errors_by_source(validation); !sources.rows.empty())
    page.sections.push_back({.heading = "By source", .table = std::move(sources)});
  page.sections.push_back({.heading = "Runs", .table = errors_by_run(validation)});
  return page;
}

}  // namespace streamsim
