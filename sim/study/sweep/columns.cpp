#include "study/sweep/columns.h"

#include "study/answer.h"

namespace streamsim {
namespace {

using Figure = std::optional<double>;
using ColumnUnit = SweepColumn::Unit;

template <Percentiles ServingResult::* latency, Time Percentiles::* statistic>
Figure served(const Scenario& /*scenario*/, const Result& result) {
  return result.serving ? seconds((*result.serving).*latency.*statistic) : Figure{};
}

constexpr auto sweep_column_table = std::to_array<SweepColumn>({
    {"devices", [](const Scenario& s, const Result&) -> Figure { return s.cluster.devices; }, "Devices"},
    {"makespan_s", [](const Scenario&, const Result& r) -> Figure { return seconds(r.makespan()); }, "Time",
     ColumnUnit::seconds},
    {"tokens_per_s",
     [](const Scenario&, const Result& r) -> Figure {
       if (r.serving) return r.serving->output_tokens_per_s;
       return r.throughput ? r.throughput->tokens_per_s : Figure{};
     },
     "Tokens/s"},
    {"mfu", [](const Scenario&, const Result& r) { return r.throughput ? r.throughput->mfu : Figure{}; }, "MFU",
     ColumnUnit::share},
    {"exposed_comm_s",
     [](const Scenario&, const Result& r) { return r.serving ? Figure{} : seconds(r.breakdown.exposed_comm); }},
    {"peak_bytes", [](const Scenario&, const Result& r) { return r.replay ? Figure{} : r.memory.peak().real(); },
     "Memory", ColumnUnit::bytes},
    {"price_per_hour", [](const Scenario&, const Result& r) { return r.price_per_hour; }},
    {"ttft_p50_s", served<&ServingResult::ttft, &Percentiles::p50>},
    {"ttft_p99_s", served<&ServingResult::ttft, &Percentiles::p99>, "TTFT p99", ColumnUnit::seconds},
    {"tpot_p50_s", served<&ServingResult::tpot, &Percentiles::p50>},
    {"tpot_p99_s", served<&ServingResult::tpot, &Percentiles::p99>, "TPOT p99", ColumnUnit::seconds},
    {"rejected",
     [](const Scenario&, const Result& r) { return r.serving ? static_cast<double>(r.serving->rejected) : Figure{}; }},
    {"price_per_million_tokens",
     [](const Scenario&, const Result& r) { return r.serving ? r.serving->price_per_million_tokens : Figure{}; }},
});

}  // namespace

PointStatus status_of(const Result& result) {
  if (is_feasible(result)) return PointStatus::ok;
  if (!result.memory.fits()) return PointStatus::does_not_fit;
  return result.serving && result.serving->overloaded ? PointStatus::overloaded : PointStatus::serves_nothing;
}

std::span<const SweepColumn> sweep_columns() { return sweep_column_table; }

}  // namespace streamsim
