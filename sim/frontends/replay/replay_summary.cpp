#include "frontends/replay/replay_summary.h"

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include "core/format.h"
#include "frontends/common/explanation.h"
#include "frontends/replay/kineto/recording.h"

namespace streamsim {
namespace {

struct DependencyKind {
  std::string_view key;
  std::string_view title;
  Dependencies ReplayFacts::* counts;
};

constexpr auto dependency_kinds = std::to_array<DependencyKind>({
    {"stream_order", "Order on a stream", &ReplayFacts::stream_order},
    {"launches", "Launch by the host", &ReplayFacts::launches},
    {"stream_waits", "Wait between streams", &ReplayFacts::stream_waits},
    {"host_waits", "Host waits for the device", &ReplayFacts::host_waits},
});

std::string describe_trace(const Recording& recording) {
  Ranks ranks;
  std::int64_t events = 0;
  for (const RecordedDevice& device : recording.devices) {
    ranks.push_back(device.rank);
    events += std::ssize(device.events);
  }
  return fmt::format("{} kernels and copies of {}{}{}", with_commas(events), describe_ranks(ranks),
                     recording.world > 0 ? fmt::format(" in a job of {}", with_commas(recording.world)) : "",
                     recording.device_name.empty() ? "" : ", on " + recording.device_name);
}

Page::Section against_the_trace(const Measured& measured, const Sides& sides) {
  Page::Table table{{"", "Measured"},
                    {{{"Span"}, cell_of(measured.makespan)},
                     {{"Against the measured span"}, {}},
                     {{"Compute"}, cell_of(measured.compute)},
                     {{"Communication"}, cell_of(measured.comm)},
                     {{"Both at once"}, cell_of(measured.overlapped)}}};
  for (const auto& [label, result] : sides) {
    const double error = 100 * share(result->makespan() - measured.makespan, measured.makespan);
    const std::array<Page::Cell, 5> column{cell_of(result->makespan()),
                                           {fmt::format("{:+.2f}%", error), error},
                                           cell_of(result->breakdown.compute),
                                           cell_of(result->breakdown.comm),
                                           cell_of(result->breakdown.overlapped)};
    table.columns.emplace_back(label.empty() ? "Replayed" : label);
    for (std::size_t row = 0; row < column.size(); ++row) table.rows[row].push_back(column.at(row));
  }
  return {.heading = "The trace and its replay",
          .paragraph = "Copies and memsets count as compute in the replay, and not in what was measured.",
          .table = std::move(table)};
}

// Most of its steps are the host's, so it is summed and not listed.
Page::Section summed_critical_path(const Side& side) {
  const Result& result = *side.result;
  std::map<Role, Time> times;
  Time pauses = result.makespan();
  for (const PathStep& step : result.critical_path) {
    times[result.outcome.job.graph->op(step.task).about().role] += step.span.end - step.span.start;
    pauses -= step.span.end - step.span.start;
  }
  Page::Table table{{"", "Time", "Share"}};
  for (const auto& [name, time] : {std::pair{"The host, between launches", times[Role::host]},
                                   {"Compute and copies", times[Role::compute]},
                                   {"Communication", times[Role::comm]},
                                   {"Pauses before kernels", pauses}}) {
    const double part = share(time, result.makespan());
    table.rows.push_back({{name}, cell_of(time), {percent(part), part}});
  }
  return {.heading = side.titled("Critical path"), .table = std::move(table)};
}

}  // namespace

Summary::Outline ReplaySummary::outline() const {
  return {.headline = {"makespan_s", "measured.makespan_s"}, .shows_memory = false, .lists_critical_path = false};
}

Facts ReplaySummary::describe(const Setup& setup, const Result& /*result*/) const {
  Words timing{"recorded durations"};
  for (const auto& [kind, change] : setup.timing.operators) {
    if (change.time || change.work) timing.push_back(kind + " replaced");
    if (change.scale != 1) timing.push_back(fmt::format("{} x{:g}", kind, change.scale));
  }
  if (!spec_.host_gaps) timing.emplace_back("no host gaps");
  if (spec_.prices_collectives)
    timing.push_back(fmt::format("{} priced for {}{}", counted(facts_.priced, "comm kernel"),
                                 spec_.world ? with_commas(*spec_.world) + " x " : "", setup.cluster.device.name));
  Facts rows = describe_stragglers(setup.cluster);
  rows.emplace(rows.begin(), "Trace", describe_trace(*spec_.recording));
  rows.emplace_back("Timing", join(timing));
  return rows;
}

void ReplaySummary::add_metrics(const Setup& /*setup*/, const Result& /*result*/, Metrics& metrics) const {
  metrics.at("memory.peak_bytes").shown = Metric::only_in_json;
  const Measured& measured = facts_.measured;
  metrics.add_after("schedule.", "measured.",
                    {{"makespan_s", measured.makespan, "Recorded"},
                     {"compute_s", measured.compute},
                     {"comm_s", measured.comm},
                     {"overlapped_s", measured.overlapped}});
  std::vector<Metric> own;
  for (const auto& [key, title, counts] : dependency_kinds)
    own.insert(own.end(), {{fmt::format("{}.recorded", key), (facts_.*counts).recorded},
                           {fmt::format("{}.inferred", key), (facts_.*counts).inferred}});
  own.insert(own.end(), {{"comm_kernels", facts_.comm_kernels},
                         {"matched", facts_.met},
                         {"priced", facts_.priced},
                         {"unexplained_s", facts_.unexplained}});
  metrics.add_after("measured.", "replay.", std::move(own));
}

std::vector<Page::Section> ReplaySummary::sections(const Setup& /*setup*/, const Sides& sides) const {
  Page::Table dependencies{{"", "Recorded", "Inferred"}};
  for (const auto& [key, title, counts] : dependency_kinds)
    dependencies.rows.push_back(
        {{std::string(title)}, cell_of((facts_.*counts).recorded), cell_of((facts_.*counts).inferred)});
  return {against_the_trace(facts_.measured, sides),
          {.heading = "Dependencies", .table = std::move(dependencies)},
          summed_critical_path(sides.back())};
}

std::string ReplaySummary::answer(const Result& result) const {
  return fmt::format("The replay takes {}, where the trace recorded {}", to_text(result.makespan()),
                     to_text(facts_.measured.makespan));
}

std::string ReplaySummary::answer(const Comparison& comparison) const {
  if (comparison.multi.outcome.policy != Policy::recorded) return Summary::answer(comparison);
  return against(comparison, "On its recorded streams the trace", "on one stream");
}

std::string ReplaySummary::explanation(const Setup& /*setup*/, const Comparison& comparison) const {
  return fmt::format("Both sides keep the recorded durations, and the second has the '{}' schedule. {}",
                     comparison.multi.outcome.name(), account_of_difference(comparison));
}

}  // namespace streamsim
