#include "report/lanes.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/tables.h"
#include "report/text/figures.h"

namespace streamsim {
namespace {

std::string cut_of(const Stage& stage) {
  if (stage.shape) return std::string(name_of(*stage.shape));
  if (!stage.split) return "";
  return stage.split == split_none ? "unsplit" : "split " + with_commas(*stage.split);
}

void write_stage(JsonWriter& json, const StageUse& use) {
  json.object(JsonWriter::one_line, [&] {
    json.key("name").value(use.stage.name);
    json.key("kind").value(name_of(use.stage.kind));
    if (use.stage.split == split_none)
      json.key("split").value("none");
    else if (use.stage.split)
      json.key("split").value(*use.stage.split);
    if (use.stage.shape) json.key("shape").value(name_of(*use.stage.shape));
    json.key("tasks").value(use.tasks);
    json.key("start_s").value(use.start);
    json.key("end_s").value(use.end);
    json.key("busy_s").value(use.busy);
    json.key("handoff_s").value(use.handoffs);
  });
}

}  // namespace

std::string lane_figures(const Sides& sides) {
  Figures figures(sides);
  figures.add_labels();
  figures.add("Time", [](const Result& result) { return to_text(result.makespan()); });
  if (sides.size() == 1)
    figures.add("With a kernel for each stage", [](const Result& result) { return to_text(result.serial_makespan); });
  figures.add("Lower bound", [](const Result& result) { return to_text(result.lower_bound); });
  figures.add("Kernels", [](const Result& result) { return with_commas(result.lanes->kernels); });
  figures.add("Tasks", [](const Result& result) { return with_commas(result.lanes->tasks); });
  figures.add("Utilisation of " + counted(sides.front().result->lanes->lanes, "lane"),
              [](const Result& result) { return percent(result.lanes->utilisation); });
  const auto add_time = [&](std::string name, Time LaneUse::* part) {
    figures.add(std::move(name), [&](const Result& result) {
      return with_share(to_text((*result.lanes).*part), share((*result.lanes).*part, result.makespan()));
    });
  };
  add_time("Tail, under half the lanes", &LaneUse::tail);
  add_time("Launches", &LaneUse::launches);
  figures.add("Memory traffic", [](const Result& result) { return to_text(result.totals.hbm_bytes); });
  figures.add("Peak of live values", [](const Result& result) { return to_text(result.memory.peak()); });
  return figures.text();
}

Page::Section stages_section(const Side& side) {
  Page::Table table{{"Stage", "Kind", "Cut", "Tasks", "Start", "End", "Lane time", "In handoffs"}};
  for (const StageUse& use : side.result->lanes->stages) {
    const auto time = [&](Time value) { return use.tasks > 0 ? cell_of(value) : Page::Cell{}; };
    table.rows.push_back({{use.stage.name},
                          {std::string(name_of(use.stage.kind))},
                          {cut_of(use.stage)},
                          {with_commas(use.tasks), use.tasks},
                          time(use.start),
                          time(use.end),
                          time(use.busy),
                          time(use.handoffs)});
  }
  return {.heading = side.label.empty() ? "Stages" : fmt::format("Stages: {}", side.label), .table = std::move(table)};
}

std::string lane_verdict(const Comparison& comparison) {
  const Time staged = comparison.single.makespan();
  const Time persistent = comparison.multi.makespan();
  if (persistent == staged) return "Speedup 1.000x: one persistent kernel gains nothing";
  return fmt::format("Speedup {:.3f}x: one persistent kernel {} {}", comparison.speedup(),
                     persistent < staged ? "saves" : "loses",
                     to_text(std::max(staged, persistent) - std::min(staged, persistent)));
}

void write_lanes(JsonWriter& json, const LaneUse& use) {
  json.object(JsonWriter::lines, [&] {
    json.key("fingerprint").value(use.fingerprint);
    json.key("persistent").boolean(use.form == KernelForm::persistent);
    json.key("lanes").value(use.lanes);
    json.key("tasks").value(use.tasks);
    json.key("lane_utilisation").value(use.utilisation);
    json.key("tail_s").value(use.tail);
    json.key("launch_s").value(use.launches);
    json.key("stages").array(JsonWriter::lines, [&] {
      for (const StageUse& stage : use.stages) write_stage(json, stage);
    });
  });
}

}  // namespace streamsim
