#include "schedule/written_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/error.h"
#include "core/text.h"
#include "engine/rank_partition.h"

namespace streamsim {
namespace {

class Numbering {
 public:
  std::uint32_t operator()(const std::string& name) {
    const auto [entry, is_new] = numbers_.try_emplace(name, names.size());
    if (is_new) names.push_back(name);
    return entry->second;
  }

  Words names;

 private:
  std::unordered_map<std::string, std::uint32_t> numbers_;
};

[[noreturn]] void refuse_run(const StepSpec& step, const TaskGraph& graph, bool is_known) {
  if (is_known) throw ScenarioError(step.key + ".ranks", fmt::format("'{}' runs on none of these ranks", step.target));
  Words names;
  for (TaskId task = 0; task < graph.size(); ++task) names.push_back(graph.name(task));
  throw ScenarioError(step.key + ".run",
                      fmt::format("no operator is named '{}'{}", step.target, suggestion(step.target, names)));
}

}  // namespace

Program resolve_program(const std::vector<StepSpec>& steps, const TaskGraph& graph, int devices) {
  std::map<Ranks, std::vector<RankProgram*>> parts_of;
  for (const StepSpec& step : steps) parts_of[step.ranks];
  std::vector<Ranks> splits;
  for (const auto& [ranks, parts] : parts_of) splits.push_back(ranks);
  Program program;
  for (Ranks& ranks : rank_classes(graph.workload().placements, devices, splits))
    program.parts.push_back({std::move(ranks)});
  std::vector<RankProgram*> led_by(devices);
  for (RankProgram& part : program.parts) led_by[part.ranks.front()] = &part;
  for (auto& [ranks, parts] : parts_of) {
    Ranks named = ranks.empty() ? rank_range(0, devices) : ranks;
    sort_and_drop_repeats(named);
    for (const Rank rank : named)
      if (led_by[rank]) parts.push_back(led_by[rank]);
  }

  std::unordered_multimap<std::string, TaskId> tasks;  // a send and its recv share a name
  for (TaskId task = 0; task < graph.size(); ++task) tasks.emplace(graph.name(task), task);
  Numbering streams;
  Numbering events;
  for (const StepSpec& step : steps) {
    const StreamId stream = step.kind == Step::barrier ? 0 : streams(step.stream);
    if (stream >= limits::streams)
      throw ScenarioError(step.key, fmt::format("a device can have at most {} streams", limits::streams));
    const auto [first, last] = tasks.equal_range(step.target);
    bool is_placed = step.kind != Step::run;
    for (RankProgram* part : parts_of[step.ranks]) {
      if (step.kind != Step::run) {
        part->steps.push_back({step.kind, stream, step.kind == Step::barrier ? 0 : events(step.target)});
        continue;
      }
      const auto here = std::find_if(
          first, last, [&](const auto& named) { return graph.placement(named.second).holds(part->ranks.front()); });
      if (here != last) part->steps.push_back({Step::run, stream, here->second});
      is_placed = is_placed || here != last;
    }
    if (!is_placed) refuse_run(step, graph, first != last);
  }
  program.streams = std::move(streams.names);
  program.events = events.names.size();
  program.event_names = std::move(events.names);
  return program;
}

}  // namespace streamsim
