#include <fmt/core.h>

#include <array>

#include "report/studies/validation.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

Page::Cell share_cell(double fraction) { return {percent(fraction), fraction}; }
Page::Cell signed_share_cell(double fraction) { return {fmt::format("{:+.1f}%", 100 * fraction), fraction}; }

// Beyond the range of Time and Bytes, a number is shown bare.
Page::Cell metric_cell(std::string_view key, double value) {
  const Page::Unit unit = unit_of_key(key);
  if (unit == Page::Unit::seconds && value >= 1e-9 && value < 1e6) return {to_text(from_seconds(value)), value};
  if (unit == Page::Unit::bytes && value >= 1 && value < 1e18) return {to_text(Bytes{checked_round(value)}), value};
  return {rounded(value), value};
}

std::vector<Page::Cell> score_cells(const KeyScore& score) {
  return {{score.key},
          {with_commas(score.count), static_cast<double>(score.count)},
          share_cell(score.mean),
          share_cell(score.median),
          share_cell(score.worst),
          signed_share_cell(score.bias)};
}

}  // namespace

std::string_view name_of(RunStatus status) {
  return std::array{"ok", "does not fit", "error"}.at(static_cast<std::size_t>(status));
}

std::string source_label(const std::string& source) { return source.empty() ? "(no source)" : source; }

Page::Unit unit_of_key(std::string_view key) {
  for (const std::string& step : split(key, '.')) {
    if (step.ends_with("_s") && !step.ends_with("_per_s")) return Page::Unit::seconds;
    if (step.ends_with("_bytes")) return Page::Unit::bytes;
  }
  return Page::Unit::plain;
}

std::string validation_tally(const Validation& validation) {
  const std::int64_t all = std::ssize(validation.runs);
  const std::int64_t refused = validation.count(RunStatus::refused);
  const std::int64_t too_large = validation.count(RunStatus::does_not_fit);
  std::string text = refused == 0 ? fmt::format("Scored {}", counted(all, "run"))
                                  : fmt::format("Scored {} of {}; {} could not be simulated",
                                                with_commas(all - refused), counted(all, "run"), with_commas(refused));
  if (too_large > 0) text += fmt::format(". Predicted not to fit, but scored: {}", counted(too_large, "run"));
  return text + ".";
}

Page::Table errors_by_key(const Validation& validation) {
  Page::Table table{{"Key", "Runs", "Mean", "Median", "Worst", "Bias"}};
  for (const KeyScore& score : validation.scores) table.rows.push_back(score_cells(score));
  return table;
}

Page::Table errors_by_source(const Validation& validation) {
  if (validation.by_source.size() < 2) return {};
  Page::Table table{{"Source", "Key", "Runs", "Mean", "Median", "Worst", "Bias"}};
  for (const auto& [source, scores] : validation.by_source) {
    for (const KeyScore& score : scores) {
      std::vector<Page::Cell>& row = table.rows.emplace_back(score_cells(score));
      row.insert(row.begin(), Page::Cell{source_label(source)});
    }
  }
  return table;
}

Page::Table errors_by_run(const Validation& validation) {
  Page::Table table{{"Run", "Key", "Measured", "Predicted", "Error"}};
  const bool all_are_ok = validation.count(RunStatus::ok) == std::ssize(validation.runs);
  if (!all_are_ok) table.columns.emplace_back("Status");
  for (const ScoredRun& run : validation.runs) {
    for (const ScoredValue& value : run.values) {
      table.rows.push_back({{run.id},
                            {value.key},
                            metric_cell(value.key, value.measured),
                            value.predicted ? metric_cell(value.key, *value.predicted) : Page::Cell{},
                            value.predicted ? signed_share_cell(*value.error()) : Page::Cell{}});
      if (!all_are_ok) table.rows.back().push_back({std::string(name_of(run.status))});
    }
  }
  return table;
}

}  // namespace streamsim
