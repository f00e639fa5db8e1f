#include "frontends/dataflow/dataflow_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/format.h"
#include "frontends/common/explanation.h"

namespace streamsim {
namespace {

std::string cut_of(const Stage& stage) {
  if (stage.shape) return std::string(name_of(*stage.shape));
  if (!stage.split) return "";
  return stage.split == split_none ? "unsplit" : "split " + with_commas(*stage.split);
}

std::vector<Metric> stage_metrics(const StageUse& use) {
  const Stage& stage = use.stage;
  std::vector<Metric> metrics{{"name", stage.name}, {"kind", std::string(name_of(stage.kind))}};
  if (stage.split) metrics.push_back({"split", stage.split == split_none ? Metric::Value("none") : *stage.split});
  if (stage.shape) metrics.push_back({"shape", std::string(name_of(*stage.shape))});
  metrics.insert(metrics.end(), {{"tasks", use.tasks},
                                 {"start_s", use.start},
                                 {"end_s", use.end},
                                 {"busy_s", use.busy},
                                 {"handoff_s", use.handoffs}});
  return metrics;
}

Page::Table stages_table(const LaneUse& lanes) {
  Page::Table table{{"Stage", "Kind", "Cut", "Tasks", "Start", "End", "Lane time", "In handoffs"}};
  for (const StageUse& use : lanes.stages) {
    const auto time = [&](Time value) { return use.tasks > 0 ? cell_of(value) : Page::Cell{}; };
    table.rows.push_back({{use.stage.name},
                          {std::string(name_of(use.stage.kind))},
                          {cut_of(use.stage)},
                          cell_of(use.tasks),
                          time(use.start),
                          time(use.end),
                          time(use.busy),
                          time(use.handoffs)});
  }
  return table;
}

}  // namespace

DataflowSummary::DataflowSummary(const DataflowSpec& program, LaneUse use) : use_(std::move(use)) {
  Words axes;
  for (const TaskAxis& axis : program.tasks) axes.push_back(fmt::format("{} {}", axis.name, with_commas(axis.size)));
  description_ = fmt::format("{} over {}; fingerprint {}", counted(std::ssize(program.stages), "stage"),
                             join(axes, " x "), use_.fingerprint);
}

Summary::Outline DataflowSummary::outline() const {
  return {.headline = {"makespan_s", "serial_makespan_s", "lower_bound_s", "totals.kernels", "dataflow.tasks",
                       "dataflow.lane_utilisation", "dataflow.tail_s", "dataflow.launch_s", "totals.hbm_bytes",
                       "memory.peak_bytes"},
          .single = "Kernel per stage",
          .multi = "Persistent kernel",
          .shows_kernels = false,
          .shows_memory = false};
}

Facts DataflowSummary::describe(const Setup& setup, const Result& result) const {
  Facts facts = describe_setup(setup, result);
  facts.emplace(facts.begin(), "Dataflow", description_);
  return facts;
}

void DataflowSummary::add_metrics(const Setup& /*setup*/, const Result& /*result*/, Metrics& metrics) const {
  metrics.at("makespan_s").label = "Time";
  metrics.at("serial_makespan_s").label = "With a kernel for each stage";
  metrics.at("memory.peak_bytes").label = "Peak of live values";
  metrics.add_after(
      "schedule.", "dataflow.",
      {{"fingerprint", use_.fingerprint},
       {"persistent", use_.form == KernelForm::persistent},
       {"lanes", use_.lanes},
       {"tasks", use_.tasks, "Tasks"},
       {"lane_utilisation", use_.utilisation, "Utilisation of " + counted(use_.lanes, "lane"), Metric::in_percent},
       {"tail_s", use_.tail, "Tail, under half the lanes", Metric::part_of_step},
       {"launch_s", use_.launches, "Launches", Metric::part_of_step}});
  for (std::size_t stage = 0; stage < use_.stages.size(); ++stage)
    metrics.add_after("dataflow.", fmt::format("dataflow.stages.{}.", stage), stage_metrics(use_.stages[stage]));
}

std::vector<Page::Section> DataflowSummary::sections(const Setup& /*setup*/, const Sides& sides) const {
  std::vector<Page::Section> tables;
  for (const Side& side : sides)
    tables.push_back({.heading = side.titled("Stages"), .table = stages_table(lanes_of(*side.result))});
  return tables;
}

std::string DataflowSummary::answer(const Result& result) const {
  return fmt::format("The program takes {} and keeps {} {} busy", to_text(result.makespan()),
                     counted(use_.lanes, "lane"), percent(use_.utilisation));
}

std::string DataflowSummary::answer(const Comparison& comparison) const {
  return against(comparison, "As one persistent kernel the program", "with a kernel for each stage");
}

std::string DataflowSummary::verdict(const Comparison& comparison) const {
  const Time staged = comparison.single.makespan();
  const Time persistent = comparison.multi.makespan();
  if (persistent == staged) return "Speedup 1.000x: one persistent kernel gains nothing";
  return fmt::format("Speedup {}: one persistent kernel {} {}",
                     speedup_text(comparison.speedup(), comparison.speedup_range),
                     persistent < staged ? "saves" : "loses",
                     about(std::max(staged, persistent) - std::min(staged, persistent), comparison));
}

}  // namespace streamsim
