#include "frontends/replay/replay_search.h"

#include <algorithm>

#include "core/error.h"
#include "engine/engine.h"
#include "frontends/replay/replay_workload.h"
#include "schedule/lower_bound.h"
#include "schedule/policies/policies.h"
#include "schedule/search/jobs.h"
#include "schedule/search/leaderboard.h"
#include "schedule/search/refine.h"
#include "schedule/synchronise.h"

namespace streamsim {
namespace {

// On a graph of its own, since most of its ranks may have no trace.
Time price(const Setup& setup, const ReplaySpec& spec, const RecordedCollective& collective, OpKind kind,
           std::vector<std::string>& warnings) {
  const bool is_world = std::ssize(collective.ranks) == spec.recording->world;
  Workload workload{.blocks = {Graph{.operators = {{.name = std::string(info(kind).name),
                                                    .kind = kind,
                                                    .origin = "cluster",
                                                    .sizes = Transfer{collective.bytes}}}}},
                    .calls = {Call{}}};
  workload.placements.emplace_back(
      Placement::Mode::together,
      std::vector<Ranks>{is_world && spec.world ? rank_range(0, *spec.world) : collective.ranks},
      setup.cluster.device.tiers);
  const TaskGraph graph(std::move(workload));
  const CostTable costs(graph, TimingModel(setup.cluster.device, setup.timing));
  for (const std::string& warning : costs.warnings())
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  return costs.of(graph[0], 0).duration;
}

Schedule recorded_schedule(const Problem& problem) {
  const Workload& workload = problem.graph().workload();
  Schedule schedule{.order = written_order(problem), .streams = workload.recorded_streams};
  for (const Call& call : workload.calls) schedule.stream_of.push_back(call.recorded_stream);
  return schedule;
}

Schedule on_one_stream(const Problem& problem) {
  Schedule schedule = recorded_schedule(problem);
  schedule.streams = {std::string(host_stream), problem.streams.front()};
  for (StreamId& stream : schedule.stream_of) stream = std::min<StreamId>(stream, 1);
  return schedule;
}

Trial try_policy(const Problem& problem, Policy policy, bool opens_streams = false) {
  return try_schedule(problem.job, {}, policy,
                      policy == Policy::recorded ? recorded_schedule(problem)
                      : policy == Policy::serial ? on_one_stream(problem)
                                                 : schedule_by(policy, problem, opens_streams),
                      no_cap);
}

void search(Leaderboard& board, const Problem& problem, const ScheduleSpec& spec, int jobs, Time bound) {
  constexpr std::array<std::int64_t, 3> placements{1'000'000, 6'000'000, 200'000'000};
  board.enter(try_policy(problem, Policy::serial));
  if (!spec.streams) board.enter(try_policy(problem, Policy::recorded));
  board.enter(try_policy(problem, Policy::roles));
  const Trial start = try_policy(problem, Policy::heft);
  board.enter(start);
  if (board.best().outcome.timeline.makespan <= bound) return;
  Leaderboard efforts;  // a longer annealing takes another path, which may end worse
  for (const std::int64_t budget : std::span(placements).first(static_cast<std::size_t>(spec.effort) + 1))
    efforts.enter(refine(problem, start, {budget, spec.seed, jobs, bound, no_cap}));
  board.enter(efforts.best());
}

}  // namespace

Job replay_job(const Setup& setup, const ReplaySpec& spec, ReplayFacts& facts) {
  const Cluster& cluster = setup.cluster;
  for (const auto& [kind, timing] : setup.timing.operators)
    if (timing.work && cluster.device.memory_bandwidth == Bandwidth{})
      throw ScenarioError("timing.operators." + kind, "work is timed on a device, so it needs a 'cluster'");
  CollectiveTimes priced;
  std::vector<std::string> warnings;
  for (const RecordedCollective& each : spec.recording->collectives)
    priced.push_back(spec.prices_collectives && each.kind
                         ? std::optional(price(setup, spec, each, *each.kind, warnings))
                         : std::nullopt);
  Workload workload = replay_workload(setup, spec, priced, facts);
  for (const auto& entry : setup.timing.operators) {
    const auto is_of_kind = [&](const Graph& block) { return block.operators[0].kind_name() == entry.first; };
    const auto is_priced = [&](const RecordedCollective& each) {
      return spec.prices_collectives && each.kind && info(*each.kind).name == entry.first;
    };
    if (std::ranges::none_of(workload.blocks, is_of_kind) &&
        std::ranges::none_of(spec.recording->collectives, is_priced))
      warnings.push_back("timing.operators." + entry.first +
                         " changes nothing in this trace; a replay's kinds are compute, comm, copy and host.");
  }
  std::ranges::move(warnings, std::back_inserter(workload.warnings));

  Job job = unpriced_job(std::move(workload), cluster);
  job.costs = std::make_shared<const CostTable>(*job.graph, TimingModel(cluster.device, setup.timing));
  // Recorded durations include contention already, and each Call::lead includes the sync overhead.
  job.rules = {setup.schedule.sync_overhead.value_or(Time{}), Contention::none};
  return job;
}

Choice choose_replay(const Setup& setup, Job job, int jobs) {
  const ScheduleSpec& spec = setup.schedule;
  const Problem problem(std::move(job), spec.streams);
  const Time serial = execute(problem.job, synchronise(problem.job, on_one_stream(problem))).makespan;
  // The load of a capped stream would count pauses, which other work can fill.
  const Time bound = lower_bound(problem, false);
  Leaderboard board;
  if (spec.policy == Policy::search) {
    search(board, problem, spec, jobs, bound);
  } else if (spec.policy == Policy::program) {
    board.enter(try_program(written_program(setup, problem.job), no_cap));
  } else {
    board.enter(try_policy(problem, spec.policy, !spec.streams));
  }
  Choice choice = std::move(board).finish(bound);
  choice.serial_makespan = serial;
  return choice;
}

SyncCounts device_syncs(const Program& program, const RankProgram& part) {
  const auto host = static_cast<StreamId>(std::ranges::find(program.streams, host_stream) - program.streams.begin());
  std::vector<bool> is_launch(program.events);
  std::vector<bool> is_awaited(program.events);
  for (const Step& step : part.steps) {
    if (step.kind == Step::record) is_launch[step.target] = step.stream == host;
    if (step.kind == Step::wait && step.stream != host && !is_launch[step.target]) is_awaited[step.target] = true;
  }
  RankProgram kept;
  std::ranges::copy_if(part.steps, std::back_inserter(kept.steps), [&](const Step& step) {
    return step.kind == Step::barrier || (step.stream != host && (step.kind == Step::run || is_awaited[step.target]));
  });
  return count_syncs(kept);
}

}  // namespace streamsim
