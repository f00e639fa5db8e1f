#include "report/studies/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "config/syntax/emit.h"
#include "config/values.h"
#include "report/export/csv.h"
#include "report/json/json.h"
#include "report/studies/sweep_row.h"
#include "report/text/layout.h"
#include "study/answer.h"

namespace streamsim {
namespace {

constexpr char between_warnings = '|';

std::string status_of(const Result& result) {
  if (!is_no(result)) return "ok";
  if (!result.memory.fits()) return "does not fit";
  return result.serving && result.serving->overloaded ? "overloaded" : "serves nothing";
}

}  // namespace

std::string sweep_header(const Axes& axes) {
  Words cells{"point"};
  for (const Axis& axis : axes) cells.push_back(axis.key);
  cells.emplace_back("status");
  for (const SweepColumn& column : sweep_columns()) cells.emplace_back(column.name);
  cells.insert(cells.end(), {"warnings", "error", "sweep"});
  return csv_row(cells);
}

std::string sweep_row(const Axes& axes, std::size_t point, const PointOutcome& outcome, const std::string& id) {
  const auto* ran = std::get_if<Simulated>(&outcome);
  Words cells = settings_of(axes, point);
  cells.insert(cells.begin(), std::to_string(point));
  cells.push_back(ran ? status_of(ran->result) : "error");
  for (const SweepColumn& column : sweep_columns()) {
    const std::optional<double> figure = ran ? column.of(*ran) : std::nullopt;
    cells.push_back(figure ? fmt::format("{}", *figure) : "");
  }
  cells.push_back(ran ? join(ran->result.warnings, {&between_warnings, 1}) : "");
  cells.push_back(ran ? "" : std::get<std::string>(outcome));
  cells.push_back(id);
  return csv_row(cells);
}

std::optional<std::size_t> point_of_row(const Axes& axes, std::string_view row, const std::string& id) {
  const SweepRow cells(axes, row);
  if (!cells.is_whole() || cells.id() != id || !cells.has_sound_figures()) return {};
  constexpr auto statuses =
      std::to_array<std::string_view>({"ok", "error", "does not fit", "overloaded", "serves nothing"});
  if (std::ranges::count(statuses, cells.status()) == 0) return {};
  const double point = parse_number(cells.point()).value_or(-1);
  if (point < 0 || point >= static_cast<double>(combination_count(axes))) return {};
  return static_cast<std::size_t>(point);
}

std::string point_json(const Axes& axes, std::size_t point, const PointOutcome& outcome, Detail detail) {
  Node settings{.kind = Node::Kind::map};
  for (Setting& setting : combination(axes, point)) settings.put(setting.key, std::move(setting.value));
  JsonWriter json;
  json.object(JsonWriter::lines, [&] {
    json.key("settings").literal(to_json(settings));
    if (const auto* ran = std::get_if<Simulated>(&outcome))
      write_result(json.key("result"), ran->scenario, ran->result, detail);
    else
      json.key("error").value(std::get<std::string>(outcome));
  });
  return join(split(trim(std::move(json).finish()), '\n'), "\n    ");  // as deep as sweep_json puts it
}

std::string sweep_json(const Words& points) {
  JsonWriter json;
  json.object(JsonWriter::lines, [&] {
    json.key("points").array(JsonWriter::lines, [&] {
      for (const std::string& point : points) json.literal(point);
    });
  });
  return std::move(json).finish();
}

std::string sweep_table(const Axes& axes, const Words& rows) {
  const std::vector<std::size_t> shown = columns_to_show(axes, rows);
  Table table(std::string(axes.size(), 'l') + std::string(shown.size(), 'r') + "l");
  Words titles;
  for (const Axis& axis : axes) titles.push_back(axis.key);
  for (const std::size_t column : shown) titles.emplace_back(sweep_columns()[column].title);
  titles.emplace_back("Status");
  table.add(titles);

  Words causes;
  for (std::size_t point = 0; point < rows.size(); ++point) {
    const SweepRow row(axes, rows[point]);
    Words cells = settings_of(axes, point);
    for (const std::size_t column : shown) {
      const std::optional<double> figure = row.figure(column);
      cells.push_back(figure ? sweep_columns()[column].show(*figure) : "");
    }
    cells.push_back(row.status());
    if (!row.error().empty()) {
      const std::string cause = cause_in(row.error());
      const auto known = std::ranges::find(causes, cause) - causes.begin();
      if (known == std::ssize(causes)) causes.push_back(cause);
      cells.back() += fmt::format(" {}", known + 1);
    }
    table.add(std::move(cells));
  }
  Table reasons("rw");
  for (std::size_t i = 0; i < causes.size(); ++i) reasons.add({std::to_string(i + 1), causes[i]});
  return fmt::format("Sweep of {}\n", counted(std::ssize(rows), "point")) + table.text() +
         section("Errors", reasons.text());
}

SweepTally tally_of(const Axes& axes, const Words& rows) {
  SweepTally tally;
  std::set<std::string> seen{""};
  for (const std::string& line : rows) {
    const SweepRow row(axes, line);
    ++(row.status() == "ok" ? tally.yes : row.status() == "error" ? tally.errors : tally.no);
    for (const std::string& warning : split(row.warnings(), between_warnings))
      if (seen.insert(warning).second) tally.warnings.push_back(warning);
  }
  return tally;
}

}  // namespace streamsim
