#include "report/studies/sweep_row.h"

#include <array>
#include <set>

#include "config/syntax/emit.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

using Figure = std::optional<double>;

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

constexpr auto sweep_column_table = std::to_array<SweepColumn>({
    {"devices", [](const Simulated& point) -> Figure { return point.scenario.cluster.devices; }, "Devices", rounded},
    {"makespan_s", makespan, "Time", time_text},
    {"tokens_per_s", tokens_per_s, "Tokens/s", rounded},
    {"mfu", mfu, "MFU", percent},
    {"exposed_comm_s", exposed_comm},
    {"peak_bytes",
     [](const Simulated& point) -> Figure {
       return point.result.replay ? Figure{} : point.result.memory.peak().real();
     },
     "Memory", bytes_text},
    {"price_per_hour", [](const Simulated& point) { return point.result.price_per_hour; }},
    {"ttft_p50_s", served<&ServingResult::ttft, &Percentiles::p50>},
    {"ttft_p99_s", served<&ServingResult::ttft, &Percentiles::p99>, "TTFT p99", time_text},
    {"tpot_p50_s", served<&ServingResult::tpot, &Percentiles::p50>},
    {"tpot_p99_s", served<&ServingResult::tpot, &Percentiles::p99>, "TPOT p99", time_text},
    {"rejected", rejected},
    {"price_per_million_tokens", price_of_tokens},
});

}  // namespace

std::span<const SweepColumn> sweep_columns() { return sweep_column_table; }

bool SweepRow::has_sound_figures() const {
  for (std::size_t column = 0; column < sweep_column_table.size(); ++column)
    if (!cells_[status_ + 1 + column].empty() && figure(column).value_or(-1) < 0) return false;
  return true;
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
    const SweepRow row(axes, line);
    for (std::size_t column = 0; column < sweep_column_table.size(); ++column)
      if (!sweep_column_table.at(column).title.empty() && row.figure(column)) shown.insert(column);
  }
  return {shown.begin(), shown.end()};
}

}  // namespace streamsim
