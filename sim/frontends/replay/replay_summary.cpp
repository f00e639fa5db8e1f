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
#include "frontends/replay/replay_verdict.h"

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
  Page::Table table{{"", "Recorded"},
                    {{{"Span"}, cell_of(measured.makespan)},
                     {{"Against the recorded span"}, {}},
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
    table.columns.emplace_back(label.empty() ? "Simulated" : fmt::format("{}, simulated", label));
    for (std::size_t row = 0; row < column.size(); ++row) table.rows[row].push_back(column.at(row));
  }
  return {.heading = "The trace and its replay",
          .paragraph = "Copies and memsets count as compute in the simulation, and not in the recording.",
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
  return {.heading = side.titled("Simulated critical path"), .table = std::move(table)};
}

// From the first to the last of what the profiler's steps launched.
Time span_of_steps(const Outcome& outcome, const ReplayFacts& facts) {
  Span whole{.start = outcome.timeline.makespan};
  for (TaskId task = 0; task < facts.events.size(); ++task) {
    if (facts.events[task] == nullptr || facts.events[task]->step == unnamed) continue;
    const Span& span = outcome.timeline.spans[outcome.job.folding->instance(task, 0)];
    whole.start = std::min(whole.start, span.start);
    whole.end = std::max(whole.end, span.end);
  }
  return whole.end - whole.start;
}

Words what_ifs_of(const Setup& setup, const ReplaySpec& spec, const ReplayFacts& facts) {
  Words changes;
  for (const auto& [kind, change] : setup.timing.operators) {
    if (change.time || change.work) changes.push_back(kind + " times replaced");
    if (change.scale != 1) changes.push_back(fmt::format("{} times x{:g}", kind, change.scale));
  }
  if (!spec.host_gaps) changes.emplace_back("no host gaps");
  if (spec.prices_collectives)
    changes.push_back(fmt::format("{} priced for {}{}", counted(facts.priced, "comm kernel"),
                                  spec.world ? with_commas(*spec.world) + " x " : "", setup.cluster.device.name));
  if (!setup.cluster.stragglers.empty()) changes.push_back(counted(std::ssize(setup.cluster.stragglers), "straggler"));
  if (const std::optional<Time> overhead = setup.schedule.sync_overhead)
    changes.push_back(fmt::format("{} more for each wait", to_text(*overhead)));
  return changes;
}

}  // namespace

ReplaySummary::ReplaySummary(const Setup& setup, ReplaySpec spec, ReplayFacts facts)
    : spec_(std::move(spec)), facts_(std::move(facts)), what_ifs_(what_ifs_of(setup, spec_, facts_)) {}

const RecordedCollective* ReplaySummary::collective_of(TaskId task) const {
  const DeviceEvent* event = facts_.events[task];
  return event == nullptr || event->collective == unnamed ? nullptr : &spec_.recording->collectives[event->collective];
}

std::string ReplaySummary::extent() const {
  if (spec_.step) return facts_.steps.front().step.name();
  return facts_.steps.size() > 1 ? "the trace of " + counted(std::ssize(facts_.steps), "step") : "the trace";
}

Summary::Outline ReplaySummary::outline() const {
  return {.headline = {"measured.makespan_s", "makespan_s", "replay.mean_step_s"},
          .shows_memory = false,
          .lists_critical_path = false,
          .has_recording = true};
}

Facts ReplaySummary::describe(const Setup& setup, const Result& /*result*/) const {
  Words timing = what_ifs_;
  timing.emplace(timing.begin(), "recorded durations");
  Facts rows = describe_stragglers(setup.cluster);
  rows.emplace(rows.begin(), "Trace", describe_trace(*spec_.recording) + (spec_.step ? ", in " + extent() : ""));
  rows.emplace_back("Timing", join(timing));
  return rows;
}

void ReplaySummary::add_metrics(const Setup& /*setup*/, const Result& result, Metrics& metrics) const {
  const auto steps = std::ssize(facts_.steps);
  const std::string span = steps > 1 ? "span of " + counted(steps, "step") : "span";
  metrics.at("memory.peak_bytes").shown = Metric::only_in_json;
  // A simulated kernel waits for the host until its recorded start, so this is not the verdict's figure.
  metrics.at("breakdown.host_bound_s").label.clear();
  metrics.at("makespan_s").label = "Simulated " + span;
  metrics.at("serial_makespan_s").label = "Span on one stream";
  metrics.add_after("schedule.", "measured.", measured_metrics(facts_));
  metrics.at("measured.makespan_s").label = "Recorded " + span;
  std::vector<Metric> own;
  if (steps > 1)
    own.push_back({"mean_step_s", Time{span_of_steps(result.outcome, facts_).count / steps},
                   "Simulated span for a step", Metric::plain, Metric::not_in_json});
  for (const auto& [key, title, counts] : dependency_kinds)
    own.insert(own.end(), {{fmt::format("{}.recorded", key), (facts_.*counts).recorded},
                           {fmt::format("{}.inferred", key), (facts_.*counts).inferred}});
  own.insert(own.end(), {{"comm_kernels", facts_.comm_kernels},
                         {"matched", facts_.met},
                         {"priced", facts_.priced},
                         {"unexplained_s", facts_.unexplained}});
  metrics.add_after("measured.", "replay.", std::move(own));
  metrics.add_after("replay.", "replay.verdict.", verdict_metrics(facts_.diagnosis));
}

std::vector<Page::Section> ReplaySummary::sections(const Setup& /*setup*/, const Sides& sides) const {
  Page::Table dependencies{{"", "Recorded", "Inferred"}};
  for (const auto& [key, title, counts] : dependency_kinds)
    dependencies.rows.push_back(
        {{std::string(title)}, cell_of((facts_.*counts).recorded), cell_of((facts_.*counts).inferred)});
  std::vector<Page::Section> sections = recorded_sections(facts_);
  sections.insert(sections.end(), {against_the_trace(facts_.measured, sides),
                                   {.heading = "Dependencies", .table = std::move(dependencies)},
                                   summed_critical_path(sides.back())});
  return sections;
}

std::string ReplaySummary::answer(const Result& result) const {
  const Diagnosis& diagnosis = facts_.diagnosis;
  Words changes = what_ifs_;
  if (result.outcome.policy != Policy::recorded)
    changes.push_back(fmt::format("the '{}' schedule", result.outcome.name()));
  if (changes.empty())
    return fmt::format("The recorded run is {}: {} takes {}, in which {}", bound_in_words(diagnosis), extent(),
                       to_text(facts_.measured.makespan), shares_in_words(diagnosis));
  return fmt::format("With {}, {} takes a simulated {}, against {} in the recorded run, which is {}",
                     join(changes, " and "), extent(), to_text(result.makespan()), to_text(facts_.measured.makespan),
                     bound_in_words(diagnosis));
}

std::string ReplaySummary::answer(const Comparison& comparison) const {
  Words changes = what_ifs_;
  changes.emplace_back(comparison.multi.outcome.policy == Policy::recorded ? "its recorded streams" : "more streams");
  return against(comparison, fmt::format("Simulated with {}, {}", join(changes, " and "), extent()), "on one stream");
}

std::string ReplaySummary::verdict(const Comparison& comparison) const {
  const Time saved = comparison.single.makespan() - comparison.multi.makespan();
  if (saved == Time{}) return Summary::verdict(comparison);
  return fmt::format("Speedup {}: more streams {} {} in {}",
                     speedup_text(comparison.speedup(), comparison.speedup_range), saved > Time{} ? "save" : "lose",
                     about(std::max(saved, Time{} - saved), comparison), extent());
}

std::string ReplaySummary::explanation(const Setup& /*setup*/, const Comparison& comparison) const {
  return fmt::format(
      "The recorded run is {}. Both sides are simulated from its durations, and the second has the '{}' schedule. {}",
      bound_in_words(facts_.diagnosis), comparison.multi.outcome.name(), account_of_difference(comparison));
}

}  // namespace streamsim
