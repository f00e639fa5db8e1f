#include "report/text/text.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontends/common/techniques.h"
#include "report/figure_table.h"
#include "report/fusion.h"
#include "report/tables.h"
#include "report/text/critical_path.h"
#include "report/text/heading.h"
#include "report/text/layout.h"
#include "report/text/operators.h"
#include "report/text/timelines.h"

namespace streamsim {
namespace {

// "rank 0", or "rank 0 and rank 4" where the sides differ.
std::string ranks_of(const Sides& sides, Rank (*pick)(const Result&)) {
  Words names;
  for (const Side& side : sides) names.push_back(fmt::format("rank {}", pick(*side.result)));
  names.erase(std::ranges::unique(names).begin(), names.end());
  return join(names, " and ");
}

std::string last_ranks(const Sides& sides) {
  return ranks_of(sides, [](const Result& result) { return result.last_rank(); });
}

std::string headline(const Scenario& scenario, const Sides& sides, const FigureTable& figures) {
  const Result& last = *sides.back().result;
  const std::string footnote = last.summary->footnote(scenario, last);
  return figures.text(last.summary->outline().headline) + (footnote.empty() ? "" : paragraph(footnote));
}

std::string breakdown(const Sides& sides, const FigureTable& figures) {
  const bool has_recording = sides.back().result->summary->outline().has_recording;
  return section(
      (has_recording ? "Simulated: where the time goes, on " : "Where the time goes, on ") + last_ranks(sides),
      figures.text({"breakdown.compute_s", "breakdown.exposed_comm_s", "breakdown.exposed_by_group_s.",
                    "breakdown.idle_s", "breakdown.host_bound_s", "breakdown.overlapped_s"}));
}

std::string memory(const Sides& sides, const FigureTable& figures) {
  return section("Memory, on " + ranks_of(sides, [](const Result& result) { return result.memory.rank; }),
                 figures.text({"memory.weights_bytes", "memory.gradients_bytes", "memory.optimizer_bytes",
                               "memory.kv_cache_bytes", "memory.activations_bytes", "memory.workspace_bytes",
                               "memory.peak_bytes", "memory.share", "memory.headroom", "memory.largest_batch"}));
}

std::string schedule(const Result& last, const FigureTable& figures) {
  Words allowed;
  for (const Rewrite rewrite : last.allowed_rewrites) allowed.emplace_back(name_of(rewrite));
  const std::string applied = describe(last.outcome.rewrites);
  return section("Schedule", figures.text({"schedule.policy", "schedule.streams", "totals.kernels", "schedule.syncs",
                                           "serial_makespan_s", "lower_bound_s", "gap"}) +
                                 paragraph(fmt::format("Rewrites allowed: {}. Applied: {}.",
                                                       allowed.empty() ? "none" : join(allowed),
                                                       applied.empty() ? "none" : applied)));
}

std::string candidates(const Result& result, Time baseline) {
  Page::Table table = candidates_table(result, baseline);
  if (result.summary->outline().has_recording) table.columns[1] = "Span";
  return section("Candidates", as_text(table));
}

std::string bullets(const Words& sentences) {
  Table table("lw");
  for (const std::string& sentence : sentences) table.add({"-", sentence});
  return table.text();
}

std::string own_sections(const Scenario& scenario, const Sides& sides) {
  std::string text;
  for (const Page::Section& part : sides.back().result->summary->sections(scenario, sides)) text += as_text(part);
  return text;
}

std::string closing(const Sides& sides, const FigureTable& figures, Detail detail) {
  const Result& last = *sides.back().result;
  const Summary::Outline outline = last.summary->outline();
  std::string text = fusion_section(last, detail);
  if (outline.lists_critical_path) text += critical_path_section(sides.back(), detail);
  if (outline.shows_memory) text += memory(sides, figures);
  if (outline.shows_kernels) text += schedule(last, figures);
  text += section("Warnings", bullets(warnings_of(sides)));
  if (detail == Detail::every_operator)
    for (const Side& side : sides) text += operator_listing(side);
  return text;
}

std::string what_to_implement(const Comparison& comparison) {
  constexpr double launch_bound = 0.1;
  const Result& single = comparison.single;
  if (!single.summary->outline().shows_kernels) return "";
  Table table("lw");
  if (const double waits = share(single.breakdown.host_bound, single.makespan());
      single.outcome.job.rules.has_host && waits > launch_bound)
    table.add({"CUDA graphs first",
               fmt::format("The device waits for the host {} of the step; see software.cuda_graphs", percent(waits))});
  for (const auto& [technique, where] : comparison.speedup() > 1 ? techniques_of(comparison.multi) : Facts{})
    table.add({technique, where});
  return section("What to implement, and who has it", table.text());
}

std::string verdict(const Scenario& scenario, const Comparison& comparison, const std::string& figures) {
  const Summary& summary = *comparison.multi.summary;
  const std::string why = summary.explanation(scenario, comparison);
  return section(summary.verdict(comparison), figures + (why.empty() ? "" : "\n" + paragraph(why))) +
         what_to_implement(comparison);
}

}  // namespace

// Where all of it would not fit a screen, it gives up the rows of the heading first, and then the timelines.
std::string short_report(const Scenario& scenario, const Comparison& comparison) {
  constexpr std::ptrdiff_t lines_on_a_screen = 50;
  const Sides sides = sides_of(comparison);
  const FigureTable figures(scenario, sides);
  const Summary::Outline outline = comparison.multi.summary->outline();
  const std::string answer = verdict(
      scenario, comparison,
      figures.text(outline.shows_memory ? Words{"makespan_s", "tokens_per_s", "memory.peak_bytes"} : outline.headline));
  const std::string timelines = text_timelines(sides);
  const std::string rest = (outline.shows_kernels ? breakdown(sides, figures) : "") +
                           "\n--verbose adds the candidates, the operators, the critical path and the memory.\n";
  const std::string title = heading(scenario.name, {}, shortfalls_of(sides));
  for (const std::string& text :
       {heading(scenario, sides) + answer + timelines + rest, title + answer + timelines + rest})
    if (std::ranges::count(text, '\n') <= lines_on_a_screen) return text;
  return title + answer + rest;
}

std::string text_report(const Scenario& scenario, const Result& result, Detail detail) {
  const Sides sides = sides_of(result);
  const FigureTable figures(scenario, sides);
  std::string text =
      result.summary->outline().has_recording ? paragraph(result.summary->answer(result) + ".", "") + "\n" : "";
  text +=
      heading(scenario, sides) + section("Result", headline(scenario, sides, figures)) + own_sections(scenario, sides);
  if (result.summary->outline().shows_kernels)
    text += breakdown(sides, figures) + section("Operators, on " + last_ranks(sides), operator_table(result));
  else
    text += candidates(result, result.serial_makespan);
  return text + closing(sides, figures, detail);
}

std::string text_report(const Scenario& scenario, const Comparison& comparison, Detail detail) {
  const Sides sides = sides_of(comparison);
  const FigureTable figures(scenario, sides);
  const bool shows_kernels = comparison.multi.summary->outline().shows_kernels;
  std::string text = heading(scenario, sides) + verdict(scenario, comparison, headline(scenario, sides, figures)) +
                     text_timelines(sides) + own_sections(scenario, sides);
  if (shows_kernels) text += breakdown(sides, figures);
  text += candidates(comparison.multi, comparison.single.makespan());
  if (shows_kernels) text += section("Operators, on " + last_ranks({sides.front()}), operator_table(comparison));
  return text + closing(sides, figures, detail);
}

std::string text_report(const Verdict& verdict) {
  const std::string answer = verdict.safe() ? "The program is safe: it keeps every dependency, and cannot deadlock.\n"
                                            : "The program is unsafe.\n";
  return answer + section("Hazards", bullets(verdict.hazards)) +
         section("Redundant, each on its own", bullets(verdict.redundant));
}

}  // namespace streamsim
