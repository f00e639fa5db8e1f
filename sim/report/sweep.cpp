#include "report/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "report/csv.h"
#include "report/json.h"
#include "report/layout.h"
#include "scenario/emit.h"
#include "scenario/values.h"
#include "study/answer.h"

namespace streamsim {
namespace {

using Figure = std::optional<double>;

struct Column {
  std::string_view name;
  Figure (*of)(const Simulated&);
  std::string_view title;  // empty for what only the CSV has
  std::string (*show)(double);
};

std::string time_text(double value) { return to_text(from_seconds(value)); }
std::string bytes_text(double value) { return to_text(Bytes{checked_round(value)}); }

template <Percentiles ServingResult::* latency, Time Percentiles::* statistic>
Figure served(const Simulated& point) {
  return point.result.serving ? seconds((*point.result.serving).*latency.*statistic) : Figure{};
}

Figure makespan(const Simulated& point) {
  return seconds(point.result.serving ? point.result.serving->makespan : point.result.makespan());
}

Figure tokens_per_s(const Simulated& point) {
  if (point.result.serving) return point.result.serving->output_tokens_per_s;
  return point.result.throughput ? point.result.throughput->tokens_per_s : Figure{};
}

Figure mfu(const Simulated& point) { return point.result.throughput ? point.result.throughput->mfu : Figure{}; }

Figure exposed_comm(const Simulated& point) {
  return point.result.serving ? Figure{} : seconds(point.result.breakdown.exposed_comm);
}

Figure rejected(const Simulated& point) {
  return point.result.serving ? static_cast<double>(point.result.serving->rejected) : Figure{};
}

Figure price_of_tokens(const Simulated& point) {
  return point.result.serving ? point.result.serving->price_per_million_tokens : Figure{};
}

constexpr auto columns = std::to_array<Column>({
    {"devices", [](const Simulated& point) -> Figure { return point.scenario.cluster.devices; }, "Devices", rounded},
    {"makespan_s", makespan, "Time", time_text},
    {"tokens_per_s", tokens_per_s, "Tokens/s", rounded},
    {"mfu", mfu, "MFU", percent},
    {"exposed_comm_s", exposed_comm},
    {"peak_bytes", [](const Simulated& point) -> Figure { return point.result.memory.peak().real(); }, "Memory",
     bytes_text},
    {"price_per_hour", [](const Simulated& point) { return point.result.price_per_hour; }},
    {"ttft_p50_s", served<&ServingResult::ttft, &Percentiles::p50>},
    {"ttft_p99_s", served<&ServingResult::ttft, &Percentiles::p99>, "TTFT p99", time_text},
    {"tpot_p50_s", served<&ServingResult::tpot, &Percentiles::p50>},
    {"tpot_p99_s", served<&ServingResult::tpot, &Percentiles::p99>, "TPOT p99", time_text},
    {"rejected", rejected},
    {"price_per_million_tokens", price_of_tokens},
});

constexpr char between_warnings = '|';

// The cells are the point, its settings, its status, the figures, its warnings, its error and the sweep's id.
class Row {
 public:
  Row(const Axes& axes, std::string_view line) : cells_(csv_cells(line)), status_(1 + axes.size()) {}

  bool is_whole() const { return cells_.size() == status_ + columns.size() + 4; }
  const std::string& point() const { return cells_.front(); }
  const std::string& status() const { return cells_[status_]; }
  Figure figure(std::size_t column) const { return parse_number(cells_[status_ + 1 + column]); }
  const std::string& warnings() const { return cells_[cells_.size() - 3]; }
  const std::string& error() const { return cells_[cells_.size() - 2]; }
  const std::string& id() const { return cells_.back(); }

 private:
  Words cells_;
  std::size_t status_;
};

std::string status_of(const Result& result) {
  if (!is_no(result)) return "ok";
  if (!result.memory.fits()) return "does not fit";
  return result.serving && result.serving->overloaded ? "overloaded" : "serves nothing";
}

Words settings_of(const Axes& axes, std::size_t point) {
  Words cells;
  for (const Setting& setting : combination(axes, point))
    cells.push_back(setting.value.is_scalar() ? setting.value.text : to_inline(setting.value));
  return cells;
}

// The table's row has the settings, so the place in the file would only take room.
std::string cause_in(const std::string& error) {
  constexpr std::string_view mark = ": error: ";
  const std::size_t at = error.find(mark);
  return at == std::string::npos ? error : error.substr(at + mark.size());
}

std::vector<std::size_t> columns_to_show(const Axes& axes, const Words& rows) {
  std::set<std::size_t> shown;
  for (const std::string& line : rows) {
    const Row row(axes, line);
    for (std::size_t column = 0; column < columns.size(); ++column)
      if (!columns.at(column).title.empty() && row.figure(column)) shown.insert(column);
  }
  return {shown.begin(), shown.end()};
}

}  // namespace

std::string sweep_header(const Axes& axes) {
  Words cells{"point"};
  for (const Axis& axis : axes) cells.push_back(axis.key);
  cells.emplace_back("status");
  for (const Column& column : columns) cells.emplace_back(column.name);
  cells.insert(cells.end(), {"warnings", "error", "sweep"});
  return csv_row(cells);
}

std::string sweep_row(const Axes& axes, std::size_t point, const PointOutcome& outcome, const std::string& id) {
  const auto* ran = std::get_if<Simulated>(&outcome);
  Words cells = settings_of(axes, point);
  cells.insert(cells.begin(), std::to_string(point));
  cells.push_back(ran ? status_of(ran->result) : "error");
  for (const Column& column : columns) {
    const Figure figure = ran ? column.of(*ran) : Figure{};
    cells.push_back(figure ? fmt::format("{}", *figure) : "");
  }
  cells.push_back(ran ? join(ran->result.warnings, {&between_warnings, 1}) : "");
  cells.push_back(ran ? "" : std::get<std::string>(outcome));
  cells.push_back(id);
  return csv_row(cells);
}

std::optional<std::size_t> point_of_row(const Axes& axes, std::string_view row, const std::string& id) {
  const Row cells(axes, row);
  if (!cells.is_whole() || cells.id() != id) return {};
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
  for (const std::size_t column : shown) titles.emplace_back(columns.at(column).title);
  titles.emplace_back("Status");
  table.add(titles);

  Words causes;
  for (std::size_t point = 0; point < rows.size(); ++point) {
    const Row row(axes, rows[point]);
    Words cells = settings_of(axes, point);
    for (const std::size_t column : shown) {
      const Figure figure = row.figure(column);
      cells.push_back(figure ? columns.at(column).show(*figure) : "");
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
    const Row row(axes, line);
    ++(row.status() == "ok" ? tally.yes : row.status() == "error" ? tally.errors : tally.no);
    for (const std::string& warning : split(row.warnings(), between_warnings))
      if (seen.insert(warning).second) tally.warnings.push_back(warning);
  }
  return tally;
}

}  // namespace streamsim
