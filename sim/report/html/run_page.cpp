#include "report/html/run_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "report/explanation.h"
#include "report/fusion.h"
#include "report/html/operator_sections.h"
#include "report/html/timeline_data.h"
#include "report/lanes.h"
#include "report/tables.h"
#include "report/text/heading.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

std::string name_of(const Side& side, std::string_view alone) {
  return std::string(side.label.empty() ? alone : side.label);
}

// The last side's value, over the first side's where they differ.
Page::Figure figure(std::string name, const Sides& sides, const std::function<std::string(const Result&)>& value_of) {
  const std::string first = value_of(*sides.front().result);
  const std::string last = value_of(*sides.back().result);
  return {std::move(name), last, first == last ? "" : fmt::format("{}: {}", sides.front().label, first)};
}

std::vector<Page::Figure> key_figures(const Sides& sides) {
  const Result& last = *sides.back().result;
  std::vector<Page::Figure> figures;
  const auto add = [&](std::string name, const std::function<std::string(const Result&)>& value_of) {
    figures.push_back(figure(std::move(name), sides, value_of));
  };
  add(last.lanes ? "Time" : "Step time", [](const Result& result) { return to_text(result.makespan()); });
  if (last.replay) figures.push_back({"Recorded", to_text(last.replay->measured.makespan), "As the trace measured it"});
  if (last.throughput) {
    add("Tokens/s", [](const Result& result) { return rounded(result.throughput->tokens_per_s); });
    add("MFU", [](const Result& result) { return percent(result.throughput->mfu); });
  }
  if (last.training && last.training->bubble > Time{})
    add("Pipeline bubble", [](const Result& result) { return to_text(result.training->bubble); });
  if (last.lanes) {
    add("Use of " + counted(last.lanes->lanes, "lane"),
        [](const Result& result) { return percent(result.lanes->utilisation); });
    add("Tail, under half the lanes", [](const Result& result) { return to_text(result.lanes->tail); });
    add("Launches", [](const Result& result) { return to_text(result.lanes->launches); });
    add("Tasks", [](const Result& result) { return with_commas(result.lanes->tasks); });
  } else {
    add("Exposed comm", [](const Result& result) { return to_text(result.breakdown.exposed_comm); });
    if (last.memory.peak() > Bytes{})
      add("Peak memory", [](const Result& result) { return to_text(result.memory.peak()); });
  }
  figures.push_back({"Lower bound", to_text(last.lower_bound), "Gap: " + percent(last.gap())});
  return figures;
}

Page::Section timeline_section(const Sides& sides) {
  TimelineData data = timeline_data(sides);
  return {.heading = "Timeline", .paragraph = std::move(data.left_out), .timeline = std::move(data.json)};
}

Page::Section breakdown_section(const Sides& sides) {
  Page::Section section{.heading = "Where the time goes",
                        .bars = {.parts = {"Compute alone", "Exposed communication", "Both at once", "Idle"}}};
  if (const auto& replay = sides.back().result->replay) {
    const auto& [makespan, compute, comm, overlapped] = replay->measured;
    section.paragraph = "The recorded bar counts kernels alone, and the replay counts copies as compute too.";
    section.bars.bars.push_back({"Recorded",
                                 {seconds(compute - overlapped), seconds(comm - overlapped), seconds(overlapped),
                                  seconds(makespan - compute - comm + overlapped)}});
  }
  for (const Side& side : sides) {
    const Breakdown& time = side.result->breakdown;
    const std::string rank = fmt::format("rank {}", last_rank_of(side.result->outcome));
    section.bars.bars.push_back({fmt::format("{}, {}", name_of(side, "Simulated"), rank),
                                 {seconds(time.compute - time.overlapped), seconds(time.exposed_comm),
                                  seconds(time.overlapped), seconds(time.idle)}});
  }
  return section;
}

// Many changes would fill the plot with ink, so there it shows the highest level in each stretch of the step.
std::vector<Page::Point> activations_over_time(const Result& result) {
  constexpr std::size_t most_changes = 400;
  constexpr std::int64_t stretches = 100;
  const Outcome& outcome = result.outcome;
  const auto levels =
      memory_on(outcome.job, outcome.timeline, simulated_as(*outcome.job.folding, result.memory.rank)).activations;
  const std::int64_t stretch = levels.size() > most_changes ? result.makespan().count / stretches + 1 : 1;
  std::vector<Page::Point> points;
  std::int64_t current = -1;
  for (const auto& [time, bytes] : levels) {
    if (std::exchange(current, time.count / stretch) != time.count / stretch) points.push_back({seconds(time), 0});
    points.back().y = std::max(points.back().y, bytes.real());
  }
  points.push_back({seconds(result.makespan()), levels.back().second.real()});
  return points;
}

Page::Section memory_section(const Sides& sides) {
  const MemoryUse& fullest = sides.back().result->memory;
  if (fullest.peak() == Bytes{}) return {};
  Page::Section section{
      .heading = fmt::format("Memory, on rank {}", fullest.rank),
      .paragraph = fmt::format(
          "The peak of {} is {} of the device's {}. Where activations change often, the plot follows their peaks.",
          to_text(fullest.peak()), percent(share(fullest.peak(), fullest.capacity)), to_text(fullest.capacity)),
      .bars = {Page::Unit::bytes, {"Weights", "KV cache", "Activations", "Gradients", "Optimiser state", "Workspace"}},
      .plots = {{.x = {"Time", Page::Unit::seconds}, .y = {"Live activations", Page::Unit::bytes}}}};
  for (const Side& side : sides) {
    const MemoryUse& use = side.result->memory;
    section.bars.bars.push_back({name_of(side, "At the peak"),
                                 {use.weights.real(), use.kv_cache.real(), use.activations.real(), use.gradients.real(),
                                  use.optimizer.real(), use.workspace.real()}});
    section.plots[0].series.push_back(
        {name_of(side, "Activations"), Page::Mark::steps, activations_over_time(*side.result)});
  }
  return section;
}

Page page_of(const Scenario& scenario, const Sides& sides, const std::string& answer, std::string explanation) {
  const Result& last = *sides.back().result;
  const Rank rank = last_rank_of(last.outcome);
  std::vector<Page::Section> sections{{.figures = key_figures(sides)}, timeline_section(sides)};
  if (!explanation.empty()) sections.push_back({.heading = "Why", .paragraph = std::move(explanation)});
  if (last.lanes) {
    for (const Side& side : sides) sections.push_back(stages_section(side));
  } else {
    sections.push_back(breakdown_section(sides));
    sections.push_back(roofline_section(scenario.cluster.device, sides, rank));
  }
  sections.push_back(memory_section(sides));
  if (!last.lanes) sections.push_back(operators_section(sides, rank));
  sections.push_back(fusion_page_section(scenario, last));
  if (last.candidates.size() > 1)
    sections.push_back({.heading = "Schedules tried", .table = candidates_table(last, last.serial_makespan)});
  sections.push_back({.heading = "What was simulated", .listing = heading(scenario, sides)});
  std::erase_if(sections,
                [](const Page::Section& section) { return section.heading.empty() && section.figures.empty(); });

  Words warnings = shortfalls_of(sides);
  std::ranges::copy(warnings_of(sides), std::back_inserter(warnings));
  const std::string but = last.memory.fits() ? ""
                                             : fmt::format(", but it does not fit: it needs {} of {}",
                                                           to_text(last.memory.peak()), to_text(last.memory.capacity));
  return {scenario.name.empty() ? "Scenario" : scenario.name, answer + but + ".", std::move(sections),
          std::move(warnings)};
}

}  // namespace

Page run_page(const Scenario& scenario, const Result& result) {
  const std::string time = to_text(result.makespan());
  const Breakdown& breakdown = result.breakdown;
  std::string answer = "A step takes " + time;
  if (result.lanes)
    answer = fmt::format("The program takes {} and keeps {} {} busy", time, counted(result.lanes->lanes, "lane"),
                         percent(result.lanes->utilisation));
  else if (result.replay)
    answer = fmt::format("The replay takes {}, where the trace recorded {}", time,
                         to_text(result.replay->measured.makespan));
  else if (breakdown.exposed_comm > Time{})
    answer += fmt::format(", {} of it in communication that nothing hides",
                          percent(share(breakdown.exposed_comm, result.makespan())));
  return page_of(scenario, sides_of(result), answer, "");
}

Page run_page(const Scenario& scenario, const Comparison& comparison) {
  const bool has_lanes = comparison.multi.lanes.has_value();
  const Time single = comparison.single.makespan();
  const Time multi = comparison.multi.makespan();
  const char* const with = has_lanes ? "As one persistent kernel the program"
                           : comparison.multi.outcome.policy == Policy::recorded ? "On its recorded streams the trace"
                                                                                 : "With more streams a step";
  const char* const without = has_lanes ? "with a kernel for each stage" : "on one stream";
  const std::string answer = multi == single
                                 ? fmt::format("{} takes {}, the same as {}", with, to_text(multi), without)
                                 : fmt::format("{} takes {}, against {} {}: a speedup of {:.3f}x", with, to_text(multi),
                                               to_text(single), without, comparison.speedup());
  return page_of(scenario, sides_of(comparison), answer, has_lanes ? "" : explain(scenario, comparison));
}

}  // namespace streamsim
