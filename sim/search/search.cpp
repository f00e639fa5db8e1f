#include "search/search.h"

#include <algorithm>

#include "core/parallel.h"
#include "engine/engine.h"
#include "schedule/lower_bound.h"
#include "schedule/policies.h"
#include "schedule/synchronise.h"
#include "workload/hand_written.h"
#include "workload/transformer.h"

namespace streamsim {
namespace {

Job make_job(const Scenario& scenario, const Rewrites& rewrites) {
  const Cluster& cluster = scenario.cluster;
  const auto* step = std::get_if<ModelStep>(&scenario.source);
  const auto graph =
      std::make_shared<const TaskGraph>(step ? transformer_workload(*step, cluster, rewrites.split_batch)
                                             : hand_written_workload(std::get<GraphSpec>(scenario.source), cluster));
  const double slowdown =
      scenario.timing.estimator == CostModel::ideal ? 1 : cluster.device.calibration.overlap_slowdown;
  return {
      graph,
      std::make_shared<const Fleet>(*graph, cluster, rank_classes(graph->workload().placements, cluster.devices), true),
      std::make_shared<const CostTable>(*graph, cluster.device, scenario.timing),
      {scenario.schedule.sync_overhead.value_or(cluster.device.sync_overhead), scenario.timing.contention, slowdown,
       slowdown}};
}

Outcome run_policy(const Problem& problem, const Rewrites& rewrites, Policy policy) {
  Outcome outcome{rewrites, policy, problem.job, synchronise(problem.job, schedule_by(policy, problem))};
  outcome.timeline = execute(outcome.job, outcome.program);
  return outcome;
}

}  // namespace

Choice choose_schedule(const Scenario& scenario, const std::vector<Rewrite>& allowed, int jobs) {
  const ScheduleSpec& spec = scenario.schedule;
  const Problem plain(make_job(scenario, {}), spec.streams);
  std::vector<Outcome> tried{run_policy(plain, {}, Policy::serial)};
  const Time serial_makespan = tried[0].timeline.makespan;
  if (spec.policy != Policy::search) {
    if (spec.policy != Policy::serial) tried = {run_policy(plain, {}, spec.policy)};
  } else {
    if (plain.has_pins) tried.clear();
    std::vector<Rewrites> variants(1);
    const auto* step = std::get_if<ModelStep>(&scenario.source);
    for (const int parts : {2, 4})
      if (step && !allowed.empty() && can_split(*step, parts)) variants.push_back({parts});
    const std::size_t first = tried.size();
    tried.resize(first + 2 * variants.size());
    parallel_for(variants.size(), jobs, [&](std::size_t i) {
      const Problem problem = i == 0 ? plain : Problem(make_job(scenario, variants[i]), spec.streams);
      tried[first + 2 * i] = run_policy(problem, variants[i], Policy::roles);
      tried[first + 2 * i + 1] = run_policy(problem, variants[i], Policy::heft);
    });
  }
  const auto best = std::ranges::min_element(
      tried, {}, [](const Outcome& outcome) { return std::pair(outcome.timeline.makespan, outcome.program.events); });
  Choice choice{.serial_makespan = serial_makespan, .lower_bound = lower_bound(Problem(best->job, spec.streams), true)};
  for (const Outcome& outcome : tried)
    choice.candidates.push_back({outcome.name(), outcome.timeline.makespan, &outcome == &*best});
  choice.best = std::move(*best);
  return choice;
}

}  // namespace streamsim
