#include "frontends/replay/replay_verdict.h"

#include <fmt/core.h>

#include <array>
#include <string_view>

#include "core/format.h"

namespace streamsim {
namespace {

struct BottleneckWords {
  std::string_view key;
  std::string_view title;
  std::string_view verdict;
};

// In the order of Bottleneck.
constexpr auto bottleneck_words = std::to_array<BottleneckWords>({
    {"host_bound_s", "Waiting for the host", "bound by the host"},
    {"exposed_comm_s", "Exposed communication", "bound by communication"},
    {"compute_s", "Compute", "bound by compute"},
    {"copies_s", "Copies and memsets alone", "bound by memory copies"},
    {"other_steps_s", "Other steps' kernels alone", "bound by the kernels of other steps"},
    {"other_idle_s", "Idle, with work launched", "mostly idle for a cause that the trace does not show"},
});

Page::Cell share_cell(Time part, Time whole) { return {percent(share(part, whole)), share(part, whole)}; }

void add_figures(std::vector<Metric>& metrics, const std::string& prefix, const Measured& measured) {
  metrics.insert(metrics.end(), {{prefix + "makespan_s", measured.makespan},
                                 {prefix + "compute_s", measured.compute},
                                 {prefix + "comm_s", measured.comm},
                                 {prefix + "overlapped_s", measured.overlapped},
                                 {prefix + "host_bound_s", measured.host_bound}});
}

void add_culprits(std::vector<Metric>& metrics, const std::string& key, const std::vector<HostCulprit>& culprits) {
  if (culprits.empty()) metrics.push_back({key, Words{}});
  for (std::size_t index = 0; index < culprits.size(); ++index)
    metrics.insert(metrics.end(), {{fmt::format("{}.{}.name", key, index), culprits[index].name},
                                   {fmt::format("{}.{}.time_s", key, index), culprits[index].time}});
}

Page::Section causes_section(const Diagnosis& diagnosis) {
  Page::Table table{{"", "Time", "Share"}};
  for (std::size_t cause = 0; const Time time : diagnosis.times) {
    const std::string title(bottleneck_words.at(cause++).title);
    if (time > Time{}) table.rows.push_back({{title}, cell_of(time), share_cell(time, diagnosis.span)});
  }
  return {.heading = fmt::format("Recorded: where the time goes, on rank {}", diagnosis.rank),
          .paragraph = diagnosis.time_of(Bottleneck::communication) > Time{}
                           ? "A comm kernel's time includes its wait for slower ranks."
                           : "",
          .table = std::move(table)};
}

Page::Section culprits_section(const Diagnosis& diagnosis) {
  const Time waits = diagnosis.time_of(Bottleneck::host);
  Page::Section section{.heading = "Recorded: what the host does while the GPU waits for it",
                        .table = {{"On the host", "Kind", "Time", "Share of the wait"}}};
  for (const auto& [kind, culprits] :
       {std::pair{"annotation", &diagnosis.annotations.longest}, {"operator", &diagnosis.operators.longest}})
    for (const auto& [name, time] : *culprits)
      section.table.rows.push_back({{name}, {kind}, cell_of(time), share_cell(time, waits)});
  section.paragraph = fmt::format(
      "The longest of each kind, each without those inside it. {} of the wait is in no operator, but in Python or "
      "waiting for data. Profiling slows the host, most of all with_stack and record_shapes.",
      percent(share(waits - diagnosis.operators.total, waits)));
  if (!section.table.rows.empty()) return section;
  return {.heading = section.heading,
          .paragraph = "The trace has no operator or annotation there. ProfilerActivity.CPU records them."};
}

Page::Section steps_section(const std::vector<MeasuredStep>& steps) {
  Page::Section section{
      .heading = "Recorded: profiler steps",
      .paragraph =
          "A step has the kernels that it launched, and its span runs from the first of those to the last. "
          "replay.step replays one.",
      .table = {{"Step", "Name", "On the host", "Span", "Compute", "Communication", "Waiting for the host"}}};
  for (const std::size_t index : rows_at_the_ends(steps.size())) {
    const auto& [step, measured] = steps[index];
    section.table.rows.push_back({cell_of(static_cast<std::int64_t>(index)),
                                  {step.name()},
                                  cell_of(step.duration),
                                  cell_of(measured.makespan),
                                  cell_of(measured.compute),
                                  cell_of(measured.comm),
                                  cell_of(measured.host_bound)});
  }
  if (section.table.rows.size() < steps.size()) section.paragraph += " --json has those in between.";
  return section;
}

}  // namespace

std::string bound_in_words(const Diagnosis& diagnosis) {
  if (!diagnosis.is_clear()) return "not bound by any one cause";
  return std::string(bottleneck_words.at(static_cast<std::size_t>(diagnosis.bottleneck())).verdict);
}

std::string shares_in_words(const Diagnosis& diagnosis) {
  constexpr double worth_naming = 0.1;
  const auto part = [&](Bottleneck cause) { return share(diagnosis.time_of(cause), diagnosis.span); };
  Words parts{fmt::format("waits for the host {} of the time", percent(part(Bottleneck::host))),
              "only communicates " + percent(part(Bottleneck::communication)),
              "computes " + percent(part(Bottleneck::compute))};
  for (const auto& [cause, words] : {std::pair{Bottleneck::copies, "only copies "},
                                     {Bottleneck::other_steps, "runs other steps' kernels "},
                                     {Bottleneck::unknown, "idles with work launched "}})
    if (part(cause) >= worth_naming) parts.push_back(words + percent(part(cause)));
  parts.back().insert(0, "and ");
  return fmt::format("the GPU of rank {} {}", diagnosis.rank, join(parts));
}

std::vector<Metric> measured_metrics(const ReplayFacts& facts) {
  std::vector<Metric> metrics;
  add_figures(metrics, "", facts.measured);
  if (facts.steps.empty()) metrics.push_back({"steps", Words{}});
  for (std::size_t index = 0; const auto& [step, measured] : facts.steps) {
    const std::string prefix = fmt::format("steps.{}.", index++);
    metrics.insert(metrics.end(), {{prefix + "name", step.name()}, {prefix + "on_host_s", step.duration}});
    add_figures(metrics, prefix, measured);
  }
  return metrics;
}

std::vector<Metric> verdict_metrics(const Diagnosis& diagnosis) {
  std::vector<Metric> metrics{{"bound", std::string(spelled(diagnosis.bottleneck(), bottleneck_names))},
                              {"is_clear", diagnosis.is_clear()},
                              {"rank", diagnosis.rank}};
  for (std::size_t cause = 0; const Time time : diagnosis.times)
    metrics.push_back({std::string(bottleneck_words.at(cause++).key), time});
  add_culprits(metrics, "host_operators", diagnosis.operators.longest);
  add_culprits(metrics, "host_annotations", diagnosis.annotations.longest);
  return metrics;
}

std::vector<Page::Section> recorded_sections(const ReplayFacts& facts) {
  constexpr double worth_a_look = 0.01;
  const Diagnosis& diagnosis = facts.diagnosis;
  std::vector<Page::Section> sections{causes_section(diagnosis)};
  if (share(diagnosis.time_of(Bottleneck::host), diagnosis.span) > worth_a_look)
    sections.push_back(culprits_section(diagnosis));
  if (facts.steps.size() > 1) sections.push_back(steps_section(facts.steps));
  return sections;
}

}  // namespace streamsim
