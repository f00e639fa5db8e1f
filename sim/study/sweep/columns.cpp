#include "study/sweep/columns.h"

#include <algorithm>

#include "study/answer.h"

namespace streamsim {
namespace {

using ColumnUnit = SweepColumn::Unit;

constexpr auto sweep_column_table = std::to_array<SweepColumn>({
    {"devices", {"devices"}, "Devices"},
    {"makespan_s", {"makespan_s"}, "Time", ColumnUnit::seconds},
    {"tokens_per_s", {"tokens_per_s", "serving.output_tokens_per_s"}, "Tokens/s"},
    {"mfu", {"mfu"}, "MFU", ColumnUnit::share},
    {"exposed_comm_s", {"breakdown.exposed_comm_s"}},
    {"peak_bytes", {"memory.peak_bytes"}, "Memory", ColumnUnit::bytes},
    {"price_per_hour", {"price_per_hour"}},
    {"ttft_p50_s", {"serving.ttft_s.p50"}, "", ColumnUnit::seconds},
    {"ttft_p99_s", {"serving.ttft_s.p99"}, "TTFT p99", ColumnUnit::seconds},
    {"tpot_p50_s", {"serving.tpot_s.p50"}, "", ColumnUnit::seconds},
    {"tpot_p99_s", {"serving.tpot_s.p99"}, "TPOT p99", ColumnUnit::seconds},
    {"rejected", {"serving.rejected"}, "Rejected"},
    {"price_per_million_tokens", {"serving.price_per_million_tokens"}, "$/million tokens", ColumnUnit::dollars},
});

}  // namespace

PointStatus status_of(const RunResult& result) {
  if (is_feasible(result)) return PointStatus::ok;
  if (!resources_of(result).memory.fits()) return PointStatus::does_not_fit;
  return serving_of(result)->overloaded ? PointStatus::overloaded : PointStatus::serves_nothing;
}

std::optional<double> SweepColumn::in(const Metrics& result) const {
  for (const std::string_view key : metrics)
    if (const Metric* metric = result.find(key); metric && metric->shown != Metric::only_in_json)
      return metric->number();
  return {};
}

std::span<const SweepColumn> sweep_columns() { return sweep_column_table; }

std::size_t sweep_column(std::string_view name) {
  return std::ranges::find(sweep_column_table, name, &SweepColumn::name) - sweep_column_table.begin();
}

}  // namespace streamsim
