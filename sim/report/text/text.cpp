#include "report/text/text.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/explanation.h"
#include "report/fusion.h"
#include "report/lanes.h"
#include "report/replay.h"
#include "report/serving.h"
#include "report/tables.h"
#include "report/text/critical_path.h"
#include "report/text/figures.h"
#include "report/text/heading.h"
#include "report/text/operators.h"
#include "report/text/pipeline_picture.h"
#include "report/text/timelines.h"
#include "report/text/training.h"

namespace streamsim {
namespace {

std::string or_none(const Words& words) { return words.empty() ? "none" : join(words); }

// "rank 0", or "rank 0 and rank 4" where the sides differ.
std::string ranks_of(const Sides& sides, Rank (*pick)(const Result&)) {
  Words names;
  for (const Side& side : sides) names.push_back(fmt::format("rank {}", pick(*side.result)));
  names.erase(std::ranges::unique(names).begin(), names.end());
  return join(names, " and ");
}

std::string last_ranks(const Sides& sides) {
  return ranks_of(sides, [](const Result& result) { return last_rank_of(result.outcome); });
}

std::string summary(const Scenario& scenario, const Sides& sides) {
  constexpr double seconds_per_hour = 3600;
  const Result& first = *sides.front().result;
  Figures figures(sides);
  figures.add_labels();
  figures.add("Step time", [](const Result& result) { return to_text(result.makespan()); });
  if (!first.throughput) return figures.text();
  figures.add("Tokens/s", [](const Result& result) { return rounded(result.throughput->tokens_per_s); });
  if (first.training)
    figures.add("Tokens/s for each device", [&](const Result& result) {
      return rounded(result.throughput->tokens_per_s / scenario.cluster.devices);
    });
  figures.add("MFU", [](const Result& result) { return percent(result.throughput->mfu); });
  if (first.price_per_hour)
    figures.add("Price of a million tokens", [](const Result& result) {
      return dollars(*result.price_per_hour / seconds_per_hour / result.throughput->tokens_per_s * 1e6);
    });
  if (!first.training) return figures.text();
  add_training_figures(figures, std::get<ModelStep>(scenario.source), first);
  return figures.text() + mfu_formula(scenario, *sides.back().result);
}

std::string breakdown(const Sides& sides) {
  Figures figures(sides);
  figures.add_labels();
  const auto add = [&](std::string name, Time Breakdown::* part) {
    figures.add(std::move(name), [&](const Result& result) {
      return with_share(to_text(result.breakdown.*part), share(result.breakdown.*part, result.makespan()));
    });
  };
  add("Compute", &Breakdown::compute);
  add("Exposed communication", &Breakdown::exposed_comm);
  if (sides.front().result->training) add_exposed_groups(figures, sides);
  add("Idle", &Breakdown::idle);
  add("Communication behind compute", &Breakdown::overlapped);
  return section("Where the time goes, on " + last_ranks(sides), figures.text());
}

std::string memory(const Sides& sides) {
  if (sides.front().result->replay) return "";
  Figures figures(sides);
  figures.add_labels();
  figures.add("Weights", [](const Result& result) { return to_text(result.memory.weights); });
  if (sides.front().result->training) {
    figures.add("Gradients", [](const Result& result) { return to_text(result.memory.gradients); });
    figures.add("Optimiser state", [](const Result& result) { return to_text(result.memory.optimizer); });
  } else if (sides.front().result->model) {
    figures.add("KV cache", [](const Result& result) { return to_text(result.memory.kv_cache); });
  }
  figures.add("Activations", [](const Result& result) { return to_text(result.memory.activations); });
  if (std::ranges::any_of(sides, [](const Side& side) { return side.result->memory.workspace > Bytes{}; }))
    figures.add("Workspace", [](const Result& result) { return to_text(result.memory.workspace); });
  figures.add("Peak", [](const Result& result) { return to_text(result.memory.peak()); });
  figures.add("Of the device's " + to_text(sides.front().result->memory.capacity),
              [](const Result& result) { return percent(share(result.memory.peak(), result.memory.capacity)); });
  figures.add("Headroom",
              [](const Result& result) { return result.memory.fits() ? to_text(result.memory.headroom()) : "none"; });
  if (std::ranges::all_of(sides, [](const Side& side) { return side.result->largest_batch.has_value(); }))
    figures.add("Largest batch that fits", [](const Result& result) { return with_commas(*result.largest_batch); });
  return section("Memory, on " + ranks_of(sides, [](const Result& result) { return result.memory.rank; }),
                 figures.text());
}

std::string schedule(const Sides& sides) {
  Figures figures(sides);
  figures.add_labels();
  figures.add("Policy", [](const Result& result) { return std::string(name_of(result.outcome.policy)); });

  figures.add("Streams", [](const Result& result) { return with_commas(result.syncs.streams); });
  figures.add("Kernels", [](const Result& result) { return with_commas(result.totals.kernels); });
  figures.add("Records / waits / barriers", [](const Result& result) {
    return join(
        {with_commas(result.syncs.records), with_commas(result.syncs.waits), with_commas(result.syncs.barriers)},
        " / ");
  });
  if (sides.size() == 1)
    figures.add("Step time on one stream", [](const Result& result) { return to_text(result.serial_makespan); });
  figures.add("Lower bound", [](const Result& result) { return to_text(result.lower_bound); });
  figures.add("Gap to the bound", [](const Result& result) { return percent(result.gap()); });
  const Result& last = *sides.back().result;
  const std::string applied = describe(last.outcome.rewrites);
  return section("Schedule", figures.text() + paragraph(fmt::format("Rewrites allowed: {}. Applied: {}.",
                                                                    or_none(allowed_rewrites(last)),
                                                                    applied.empty() ? "none" : applied)));
}

std::string verdict(const Comparison& comparison) {
  const Time single = comparison.single.makespan();
  const Time multi = comparison.multi.makespan();
  if (multi == single) return "Speedup 1.000x: more streams gain nothing";
  return fmt::format("Speedup {:.3f}x: more streams {} {} a step", comparison.speedup(),
                     multi < single ? "save" : "lose", to_text(std::max(single, multi) - std::min(single, multi)));
}

std::string candidates(const Result& result, Time baseline) {
  return section("Candidates", as_text(candidates_table(result, baseline)));
}

std::string bullets(const Words& sentences) {
  Table table("lw");
  for (const std::string& sentence : sentences) table.add({"-", sentence});
  return table.text();
}

std::string closing(const Sides& sides, Detail detail) {
  const Side& last = sides.back();
  std::string text = (last.result->replay ? replay_path_section(last) : critical_path_section(last, detail)) +
                     memory(sides) + stage_memory(sides.back()) + schedule(sides) +
                     section("Warnings", bullets(warnings_of(sides)));
  if (detail == Detail::every_operator)
    for (const Side& side : sides) text += operator_listing(side);
  return text;
}

std::string dataflow_text(const Scenario& scenario, const Sides& sides, std::string_view title, Detail detail) {
  const Result& last = *sides.back().result;
  std::string text = heading(scenario, sides) + section(title, lane_figures(sides));
  for (const Side& side : sides) {
    const Page::Section stages = stages_section(side);
    text += section(stages.heading, as_text(stages.table));
  }
  if (sides.size() > 1) text += text_timelines(sides);
  text += candidates(last, last.serial_makespan) + critical_path_section(sides.back(), detail) +
          section("Warnings", bullets(warnings_of(sides)));
  if (detail == Detail::every_operator)
    for (const Side& side : sides) text += operator_listing(side);
  return text;
}

}  // namespace

std::string text_report(const Scenario& scenario, const Result& result, Detail detail) {
  if (result.serving) return serving_text(scenario, result);
  const Sides sides = sides_of(result);
  if (result.lanes) return dataflow_text(scenario, sides, "Result", detail);
  return heading(scenario, sides) + section("Result", summary(scenario, sides)) + pipeline_picture(scenario, result) +
         replay_sections(sides) + breakdown(sides) +
         section("Operators, on " + last_ranks(sides), operator_table(result)) +
         fusion_section(scenario, result, detail) + closing(sides, detail);
}

std::string text_report(const Scenario& scenario, const Comparison& comparison, Detail detail) {
  const Sides sides = sides_of(comparison);
  if (comparison.multi.lanes) return dataflow_text(scenario, sides, lane_verdict(comparison), detail);
  return heading(scenario, sides) +
         section(verdict(comparison), summary(scenario, sides) + "\n" + paragraph(explain(scenario, comparison))) +
         text_timelines(sides) + replay_sections(sides) + breakdown(sides) +
         candidates(comparison.multi, comparison.single.makespan()) +
         section("Operators, on " + last_ranks({sides.front()}), operator_table(comparison)) +
         fusion_section(scenario, comparison.multi, detail) + closing(sides, detail);
}

std::string text_report(const Verdict& verdict) {
  const std::string answer = verdict.safe() ? "The program is safe: it keeps every dependency, and cannot deadlock.\n"
                                            : "The program is unsafe.\n";
  return answer + section("Hazards", bullets(verdict.hazards)) +
         section("Redundant, each on its own", bullets(verdict.redundant));
}

}  // namespace streamsim
