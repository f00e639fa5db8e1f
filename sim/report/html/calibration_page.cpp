#include <fmt/core.h>

#include "report/html/study_pages.h"
#include "report/studies/calibration.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

Page::Plot plot_of(const ModelFit& fit) {
  const Errors errors = fit.errors();
  Page::Series before{errors.fitted ? "Before" : "Estimate", Page::Mark::points};
  Page::Series after{errors.held_apart ? "After, held apart" : "After", Page::Mark::points};
  for (const Prediction& each : fit.predictions) {
    const double measured = seconds(each.row->time);
    before.points.push_back({measured, each.before, each.row->shape});
    if (const std::optional<double> fitted = errors.held_apart ? each.held_apart : each.fitted)
      after.points.push_back({measured, *fitted, each.row->shape});
  }
  Page::Plot plot{fit.name(),
                  {"Measured", Page::Unit::seconds, true},
                  {"Predicted", Page::Unit::seconds, true},
                  {std::move(before)},
                  true};
  if (!after.points.empty()) plot.series.insert(plot.series.begin(), std::move(after));  // on top
  return plot;
}

Page::Cell cell_of(std::optional<double> error) { return {error ? percent(*error) : "", error}; }

}  // namespace

Page calibration_page(const Device& device, const std::vector<ModelFit>& fits) {
  const bool is_fitted = fits.front().errors().fitted.has_value();
  Page::Section summary{.heading = "Mean error",
                        .table = {{"Kernels", "Rows", "Roofline", is_fitted ? "Before" : "Estimate"}}};
  Page::Section plots{.heading = "Predicted against measured", .paragraph = "A point on the diagonal is exact."};
  if (is_fitted) {
    summary.paragraph = "Held apart: each row is predicted by a fit to four fifths of the shapes, without its own.";
    summary.table.columns.insert(summary.table.columns.end(), {"After, held apart", "After, all rows"});
  }
  Words findings;
  for (const ModelFit& fit : fits) {
    const Errors errors = fit.errors();
    summary.table.rows.push_back({{fit.name()},
                                  {with_commas(std::ssize(fit.predictions)), fit.predictions.size()},
                                  cell_of(errors.roofline),
                                  cell_of(errors.before),
                                  cell_of(errors.held_apart),
                                  cell_of(errors.fitted)});
    summary.table.rows.back().resize(summary.table.columns.size());
    summary.table.rows.back().push_back({worst_row_text(fit), fit.worst().error});
    plots.plots.push_back(plot_of(fit));
    findings.push_back(fmt::format("{} for {}{}",
                                   percent(errors.held_apart.value_or(errors.fitted.value_or(errors.before))),
                                   fit.name(), is_fitted && !errors.held_apart ? " (on the fitted rows)" : ""));
  }
  summary.table.columns.emplace_back("Worst row");
  return {.title = "Calibration of " + device.name,
          .answer = fmt::format("{} mean error is {}.", is_fitted ? "After the fit, the" : "The", join(findings)),
          .sections = {std::move(summary), std::move(plots)}};
}

}  // namespace streamsim
