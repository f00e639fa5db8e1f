#include "report/studies/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "config/values.h"
#include "report/export/csv.h"
#include "report/json/json.h"
#include "report/studies/plan.h"
#include "report/studies/sweep_ranking.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

constexpr char between_warnings = '|';

std::string error_cell(const Diagnostic& error) {
  return error.severity == Severity::internal_error ? labelled_cause(error) : first_line(error);
}

// The line and the column stay part of the file's name, since nothing is left for them to point into.
Diagnostic read_error_cell(const std::string& cell) {
  constexpr std::string_view label = ": error: ";
  const std::size_t at = cell.find(label);
  if (at == std::string::npos) return {.cause = cell};
  return {.location = {.file = cell.substr(0, at)}, .cause = cell.substr(at + label.size())};
}

std::vector<std::size_t> widths_of_cells(const std::vector<Words>& rows) {
  constexpr std::size_t widest = 48;
  std::vector<std::size_t> widths(rows.front().size());
  for (const Words& row : rows)
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::clamp(text_width(row[column]), widths[column], widest);
  return widths;
}

std::size_t width_of_rows(const std::vector<Words>& rows) {
  const std::vector<std::size_t> widths = widths_of_cells(rows);
  return std::reduce(widths.begin(), widths.end()) + margin.size() * widths.size();
}

// A sweep may have any number of columns, so its table grows past the page rather than cut figures short.
std::string unclipped(const std::vector<Words>& rows, std::size_t settings) {
  const std::vector<std::size_t> widths = widths_of_cells(rows);
  std::string text;
  for (const Words& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      const std::string cell = clipped(row[column], widths[column]);
      const std::string space(widths[column] - text_width(cell), ' ');
      text.append(margin).append(column < settings ? cell + space : space + cell);
    }
    text.append(margin).append(row.back()).push_back('\n');
  }
  return text;
}

}  // namespace

std::vector<std::size_t> columns_to_show(const Sweep& sweep) {
  std::vector<std::size_t> shown;
  for (std::size_t column = 0; column < sweep_columns().size(); ++column) {
    const auto has_it = [&](const SweepPoint& point) {
      return column == sweep_column("rejected") ? point.figures[column] > 0 : point.figures[column].has_value();
    };
    if (!sweep_columns()[column].title.empty() && std::ranges::any_of(sweep.points, has_it)) shown.push_back(column);
  }
  return shown;
}

std::string figure_text(std::size_t column, std::optional<double> figure) {
  if (!figure) return "";
  const SweepColumn::Unit unit = sweep_columns()[column].unit;
  if (unit == SweepColumn::Unit::seconds) return to_text(from_seconds(*figure));
  if (unit == SweepColumn::Unit::bytes) return to_text(Bytes{checked_round(*figure)});
  if (unit == SweepColumn::Unit::dollars) return dollars(*figure);
  return unit == SweepColumn::Unit::share ? percent(*figure) : rounded(*figure);
}

// The point's row has its settings, so the place in the file would only take room.
std::string cause_text(const Diagnostic& error) {
  return error.severity == Severity::internal_error ? labelled_cause(error) : printable(error.cause);
}

std::string sweep_table(const Sweep& sweep) {
  const SweepSettings settings(sweep.axes, SweepSettings::varying);
  const SweepRanking ranking(sweep);
  const std::vector<std::size_t> shown = columns_to_show(sweep);
  std::vector<Words> rows{settings.keys()};
  for (const std::size_t column : shown) rows.front().emplace_back(sweep_columns()[column].title);
  rows.front().emplace_back("Status");

  Words causes;
  for (const SweepPoint& point : sweep.points) {
    Words& cells = rows.emplace_back(settings.texts(point.index));
    for (const std::size_t column : shown) cells.push_back(figure_text(column, point.figures[column]));
    cells.push_back(ranking.status_of(point));
    if (point.error) {
      const std::string cause = cause_text(*point.error);
      const auto known = std::ranges::find(causes, cause) - causes.begin();
      if (known == std::ssize(causes)) causes.push_back(cause);
      cells.back() += fmt::format(" {}", known + 1);
    }
  }
  if (width_of_rows(rows) > page_width)
    std::ranges::transform(settings.columns(), rows.front().begin(), [](const SweepSettings::Column& column) {
      constexpr std::size_t short_enough = 16;
      return column.key.size() > short_enough ? column.name : column.key;
    });
  Table reasons("rw");
  for (std::size_t i = 0; i < causes.size(); ++i) reasons.add({std::to_string(i + 1), causes[i]});
  return fmt::format("Sweep of {}\n{}\n{}{}", counted(std::ssize(sweep.points), "point"),
                     unclipped(rows, settings.columns().size()), paragraph(ranking.answer(settings), ""),
                     section("Errors", reasons.text()));
}

std::string as_a_point(const std::string& json) { return join(split(trim(json), '\n'), "\n      "); }

Describe describe_point(Detail detail) {
  return [detail](const Scenario& scenario, const RunResult& result) {
    return as_a_point(json_report(scenario, result, detail));
  };
}

std::string sweep_json(const Sweep& sweep) {
  JsonWriter json;
  const auto write_point = [&](const SweepPoint& point) {
    write_settings(json.key("settings"), combination(sweep.axes, point.index));
    if (point.error)
      json.key("error").value(error_cell(*point.error));
    else
      json.key("result").literal(point.description);
  };
  json.object(lines, [&] {
    json.key("points").array(lines, [&] {
      for (const SweepPoint& point : sweep.points) json.object(lines, [&] { write_point(point); });
    });
  });
  return std::move(json).finish();
}

std::string sweep_header(const SweepSettings& settings) {
  Words cells = settings.keys();
  cells.insert(cells.begin(), "point");
  cells.emplace_back("status");
  for (const SweepColumn& column : sweep_columns()) cells.emplace_back(column.name);
  cells.insert(cells.end(), {"warnings", "error", "sweep"});
  return csv_row(cells);
}

std::string sweep_row(const SweepSettings& settings, const SweepPoint& point, const std::string& id) {
  Words cells = settings.texts(point.index);
  cells.insert(cells.begin(), std::to_string(point.index));
  cells.emplace_back(name_of(point.status));
  for (const std::optional<double>& figure : point.figures) cells.push_back(figure ? fmt::format("{}", *figure) : "");
  cells.push_back(join(point.warnings, {&between_warnings, 1}));
  cells.push_back(point.error ? error_cell(*point.error) : "");
  cells.push_back(id);
  return csv_row(cells);
}

std::optional<SweepPoint> read_sweep_row(const SweepSettings& settings, std::string_view row, const std::string& id) {
  const Words cells = csv_cells(row);
  if (cells.size() != settings.columns().size() + sweep_columns().size() + 5 || cells.back() != id) return {};
  const double index = parse_number(cells.front()).value_or(-1);
  auto cell = cells.begin() + 1 + std::ssize(settings.columns());
  const auto* status = std::ranges::find(point_status_names, *cell++);
  if (index < 0 || index >= static_cast<double>(settings.points()) || status == point_status_names.end()) return {};
  SweepPoint point{static_cast<std::size_t>(index), static_cast<PointStatus>(status - point_status_names.begin())};
  for (std::optional<double>& figure : point.figures) {
    figure = parse_number(*cell);
    if (!cell++->empty() && figure.value_or(-1) < 0) return {};
  }
  point.drop_unserved_figures();
  point.warnings = split(*cell++, between_warnings);
  if (!cell->empty()) point.error = read_error_cell(*cell);
  return point;
}

}  // namespace streamsim
