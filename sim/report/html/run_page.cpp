#include "report/html/run_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "frontends/common/techniques.h"
#include "report/figure_table.h"
#include "report/fusion.h"
#include "report/html/operator_sections.h"
#include "report/html/timeline_data.h"
#include "report/tables.h"
#include "report/text/heading.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

std::string name_of(const Side& side, std::string_view alone) {
  return std::string(side.label.empty() ? alone : side.label);
}

std::vector<Page::Figure> key_figures(const FigureTable& figures, const Summary::Outline& outline, const Result& last) {
  Words keys = outline.headline;
  if (outline.has_recording) return figures.for_page(keys);
  if (outline.shows_kernels) keys.insert(keys.end(), {"breakdown.exposed_comm_s", "lower_bound_s"});
  keys.emplace_back("gap");
  if (outline.shows_memory && last.memory.peak() > Bytes{}) keys.emplace_back("memory.peak_bytes");
  return figures.for_page(keys);
}

Page::Section timeline_section(const Sides& sides, bool has_recording) {
  TimelineData data = timeline_data(sides);
  return {.heading = has_recording ? "Simulated timeline" : "Timeline",
          .paragraph = std::move(data.left_out),
          .timeline = std::move(data.json)};
}

// assets/theme.js colours the parts by their names.
Page::Section breakdown_section(const Sides& sides, const Metrics& metrics) {
  Page::Section section{
      .heading = "Where the time goes",
      .bars = {.parts = {"Compute alone", "Both at once", "Exposed communication", "Waiting for the host", "Idle"}}};
  if (const std::optional<double> makespan = metrics.number("measured.makespan_s")) {
    section.paragraph =
        "The recorded bar counts copies as idle. A simulated one counts them as compute, and waits for the host as "
        "idle.";
    const double compute = *metrics.number("measured.compute_s");
    const double comm = *metrics.number("measured.comm_s");
    const double both = *metrics.number("measured.overlapped_s");
    const double host = *metrics.number("measured.host_bound_s");
    section.bars.bars.push_back(
        {"Recorded",
         {compute - both, both, comm - both, host, std::max(0.0, *makespan - compute - comm + both - host)}});
  }
  for (const Side& side : sides) {
    const Breakdown& time = side.result->breakdown;
    const std::string rank = side.result->summary->name_of_rank(side.result->last_rank());
    const Time host = side.result->summary->outline().has_recording ? Time{} : time.host_bound;
    section.bars.bars.push_back({fmt::format("{}, {}", name_of(side, "Simulated"), rank),
                                 {seconds(time.compute - time.overlapped), seconds(time.overlapped),
                                  seconds(time.exposed_comm), seconds(host), seconds(time.idle - host)}});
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
      .heading = "Memory, on " + sides.back().result->summary->name_of_rank(fullest.rank),
      .paragraph = fmt::format(
          "The peak of {} is {} of the device's {}. Where activations change often, the plot follows their peaks.",
          to_text(fullest.peak()), percent(share(fullest.peak(), fullest.capacity)), to_text(fullest.capacity)),
      .bars = memory_bars(fullest.capacity),
      .plots = {{.x = {"Time", Page::Unit::seconds}, .y = {"Live activations", Page::Unit::bytes}}}};
  for (const Side& side : sides) {
    section.bars.bars.push_back(memory_bar(name_of(side, "At the peak"), side.result->memory));
    section.plots[0].series.push_back(
        {name_of(side, "Activations"), Page::Mark::steps, activations_over_time(*side.result)});
  }
  return section;
}

// A trace has no shapes, nothing bounds a recorded time, and no contention slows it.
Page::Section recorded_operators(const Sides& sides, Rank rank) {
  Page::Section section = operators_section(sides, rank);
  section.heading = "Simulated operators, on " + sides.back().result->summary->name_of_rank(rank);
  section.paragraph = "Each starts from its recorded time. Share is of the span, and --ops lists every call.";
  Page::Table& table = section.table;
  for (const char* column : {"Shape", "Bound", "Slowdown"}) {
    const auto place = std::ranges::find(table.columns, column) - table.columns.begin();
    table.columns.erase(table.columns.begin() + place);
    for (std::vector<Page::Cell>& row : table.rows) row.erase(row.begin() + place);
  }
  return section;
}

Page::Section candidates_section(const Result& result) {
  Page::Section section{.heading = "Schedules tried", .table = candidates_table(result, result.serial_makespan)};
  if (result.summary->outline().has_recording) section.table.columns[1] = "Simulated span";
  return section;
}

Page page_of(const Scenario& scenario, const Sides& sides, const std::string& answer, Page::Section why) {
  const Result& last = *sides.back().result;
  const Summary::Outline outline = last.summary->outline();
  const FigureTable figures(scenario, sides);
  std::vector<Page::Section> sections{{.figures = key_figures(figures, outline, last)},
                                      timeline_section(sides, outline.has_recording)};
  sections.push_back(std::move(why));
  std::ranges::move(last.summary->sections(scenario, sides), std::back_inserter(sections));
  if (outline.shows_kernels) {
    sections.push_back(breakdown_section(sides, figures.last()));
    sections.push_back(roofline_section(scenario.cluster.device, sides, last.last_rank()));
  }
  sections.push_back(memory_section(sides));
  if (outline.shows_kernels)
    sections.push_back((outline.has_recording ? recorded_operators : operators_section)(sides, last.last_rank()));
  sections.push_back(fusion_page_section(last));
  if (last.candidates.size() > 1) sections.push_back(candidates_section(last));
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
  return page_of(scenario, sides_of(result), result.summary->answer(result), {});
}

Page run_page(const Scenario& scenario, const Comparison& comparison) {
  const Summary& summary = *comparison.multi.summary;
  Page::Section why{.heading = "Why", .paragraph = summary.explanation(scenario, comparison)};
  if (why.paragraph.empty()) return page_of(scenario, sides_of(comparison), summary.answer(comparison), {});
  for (const auto& [technique, where] : comparison.speedup() > 1 ? techniques_of(comparison.multi) : Facts{})
    why.table.rows.push_back({{technique}, {where}});
  if (!why.table.rows.empty()) why.table.columns = {"What to implement", "Who has it"};
  return page_of(scenario, sides_of(comparison), summary.answer(comparison), std::move(why));
}

}  // namespace streamsim
