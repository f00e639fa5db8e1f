#include "report/text/training.h"

#include <algorithm>

namespace streamsim {
namespace {

std::string tokens_in_short(double tokens) {
  if (tokens >= 1e12) return fmt::format("{:.4g} T", tokens / 1e12);
  return tokens >= 1e9 ? fmt::format("{:.4g} B", tokens / 1e9) : rounded(tokens);
}

std::string with_share_of_step(Time time, const Result& result) {
  return with_share(to_text(time), share(time, result.makespan()));
}

}  // namespace

void add_training_figures(Figures& figures, const ModelStep& step, const Result& first) {
  if (step.parallel.pp > 1)
    figures.add("Pipeline bubble",
                [](const Result& result) { return with_share_of_step(result.training->bubble, result); });
  if (!step.workload.token_budget) return;
  const std::string budget = tokens_in_short(*step.workload.token_budget) + " tokens";
  if (first.training->days)
    figures.add("Days for " + budget, [](const Result& result) { return rounded(*result.training->days); });
  if (first.training->price)
    figures.add("Price of " + budget, [](const Result& result) { return dollars(*result.training->price); });
}

void add_exposed_groups(Figures& figures, const Sides& sides) {
  for (const std::string_view group : group_names) {
    const auto has_some = [&](const Side& side) { return exposed_in(side.result->breakdown, group) > Time{}; };
    if (std::ranges::none_of(sides, has_some)) continue;
    figures.add(fmt::format("  {} parallelism", group),
                [&](const Result& result) { return with_share_of_step(exposed_in(result.breakdown, group), result); });
  }
}

std::string mfu_formula(const Scenario& scenario, const Result& result) {
  const DType arithmetic = std::get<ModelStep>(scenario.source).precision.activations;
  return paragraph(fmt::format("MFU = model FLOPs / (step time x devices x {} peak) = {:.4g} / ({} x {} x {})",
                               name_of(arithmetic), result.training->model_flops, to_text(result.makespan()),
                               with_commas(scenario.cluster.devices),
                               to_text(scenario.cluster.device.matrix_peak(arithmetic))));
}

std::string stage_memory(const Side& side) {
  if (!side.result->training || side.result->training->stages.size() < 2) return "";
  const std::vector<MemoryUse>& stages = side.result->training->stages;
  Table table("rrrrrrrrl");
  table.add({"Stage", "Rank", "Weights", "Gradients", "Optimiser", "Activations", "Workspace", "Peak"});
  const std::vector<std::size_t> shown = rows_at_the_ends(stages.size());
  for (const std::size_t stage : shown) {
    const MemoryUse& use = stages[stage];
    table.add({std::to_string(stage), std::to_string(use.rank), to_text(use.weights), to_text(use.gradients),
               to_text(use.optimizer), to_text(use.activations), to_text(use.workspace), to_text(use.peak()),
               use.fits() ? "" : "does not fit"});
  }
  const std::int64_t left_out = std::ssize(stages) - std::ssize(shown);
  return section(side.label.empty() ? "Memory of each stage" : fmt::format("Memory of each stage: {}", side.label),
                 table.text() + (left_out == 0 ? ""
                                               : paragraph(fmt::format("and {} between these; --json has every one",
                                                                       counted(left_out, "stage")))));
}

}  // namespace streamsim
