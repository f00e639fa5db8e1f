#include "schedule/search/refine.h"

#include <algorithm>
#include <map>
#include <queue>

#include "core/parallel.h"
#include "schedule/search/annealer.h"

namespace streamsim {
namespace {

constexpr TaskId largest_whole_search = 400;
constexpr int window_repeats = 3;
constexpr int placements_in_a_simulation = 40;  // roughly what verifying and simulating a task costs

double planned_makespan(const std::vector<TaskId>& /*order*/, const ListScheduler& plan) {
  return plan.makespan().real();
}

// A small graph has few orders worth trying, whatever the budget.
std::int64_t evaluations_for(std::size_t tasks, std::int64_t placements) {
  const auto size = static_cast<std::int64_t>(std::min<std::size_t>(tasks, 100'000));
  return std::min(placements / static_cast<std::int64_t>(tasks), 20 * size * size * size);
}

// A budget is for tasks that stand for a few ranks each. Where they stand for many, it buys fewer evaluations.
std::int64_t thinned(std::int64_t budget, std::int64_t tasks, std::int64_t instances) {
  constexpr std::int64_t few_ranks = 64;
  return instances <= few_ranks * tasks ? budget : budget * few_ranks * tasks / instances;
}

// A plan places a task once for each part that runs it.
std::int64_t placements_in_a_plan(const Problem& problem, const std::vector<TaskId>& order) {
  std::int64_t placements = 0;
  for (const TaskId task : order) placements += std::ssize(problem.job.parts(task));
  return placements;
}

// Rounds of two independent chains, so that two cores can help and the result does not depend on it.
std::vector<TaskId> shortest_plan(const Problem& problem, std::vector<TaskId> order, const Refinement& settings,
                                  Time good_enough) {
  constexpr std::array<double, 3> round_shares{0.04, 0.48, 0.48};
  ScoredOrder best{std::move(order), std::numeric_limits<double>::max()};
  const std::int64_t budget =
      thinned(settings.placements, std::ssize(best.order), placements_in_a_plan(problem, best.order));
  const auto evaluations = static_cast<double>(evaluations_for(best.order.size(), budget));
  std::uint64_t seed = settings.seed * 16;
  for (const double round_share : round_shares) {
    std::array<ScoredOrder, 2> chains;
    parallel_for(chains.size(), settings.jobs, [&](std::size_t chain) {
      chains.at(chain) =
          anneal(problem, best.order, planned_makespan,
                 {static_cast<std::int64_t>(evaluations * round_share / 2), 0.5, good_enough.real(), seed + chain});
    });
    seed += chains.size();
    for (ScoredOrder& found : chains)
      if (found.score < best.score) best = std::move(found);
    if (best.score <= good_enough.real()) break;
  }
  return best.order;
}

std::vector<TaskId> topological_by(const TaskGraph& graph, const std::vector<Time>& priority) {
  using Entry = std::pair<Time, TaskId>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
  std::vector<std::size_t> missing(graph.size());
  for (TaskId task = 0; task < graph.size(); ++task) {
    missing[task] = graph.predecessors(task).size();
    if (missing[task] == 0) ready.emplace(priority[task], task);
  }
  std::vector<TaskId> order;
  while (!ready.empty()) {
    order.push_back(ready.top().second);
    ready.pop();
    for (const TaskId next : graph.successors(order.back()))
      if (--missing[next] == 0) ready.emplace(priority[next], next);
  }
  return order;
}

// Searches a few repeats around `middle`. Then every repeat's tasks move as those of the middle one did.
std::vector<TaskId> search_window_and_repeat(const Problem& problem, const std::vector<TaskId>& order, int middle,
                                             const Refinement& settings) {
  const TaskGraph& graph = problem.graph();
  std::vector<TaskId> window;
  std::ranges::copy_if(order, std::back_inserter(window),
                       [&](TaskId task) { return std::abs(graph.call(task).repeat - middle) <= window_repeats / 2; });
  ListScheduler before(problem);
  ListScheduler after(problem);
  before.place(window);
  after.place(shortest_plan(problem, window, settings, {}));
  const auto twin = [&](TaskId task) { return std::pair(graph[task].op, graph.call(task).part); };
  std::map<std::pair<std::uint32_t, int>, Time> moves;
  for (const TaskId task : window)
    if (graph.call(task).repeat == middle) moves[twin(task)] = after.slots()[task].start - before.slots()[task].start;

  before.place(order);
  std::vector<Time> priority(graph.size());
  for (TaskId task = 0; task < graph.size(); ++task) priority[task] = before.slots()[task].start + moves[twin(task)];
  return topological_by(graph, priority);
}

// Plans know nothing of contention, memory or the number of events, so the engine has the last word.
Trial polish(const Problem& problem, Trial best, const Refinement& settings) {
  const Rewrites rewrites = best.outcome.rewrites;
  const double scale = best.outcome.timeline.makespan.real();
  const bool plans_are_true =
      best.excess == Bytes{} && ListScheduler(problem).place(best.schedule.order) == best.outcome.timeline.makespan;
  const bool only_events_matter = plans_are_true || best.outcome.timeline.makespan <= settings.lower_bound;
  const std::int64_t budget = thinned(settings.placements / placements_in_a_simulation / (only_events_matter ? 40 : 2),
                                      problem.size(), best.outcome.job.folding->instances());
  const Score simulated = [&](const std::vector<TaskId>& order, const ListScheduler& plan) {
    Trial trial = try_schedule(problem.job, rewrites, Policy::search, plan.schedule(order), settings.memory_cap);
    const double penalty = trial.excess == Bytes{} ? 0 : scale * (1 + 100 * share(trial.excess, settings.memory_cap));
    const double score = trial.outcome.timeline.makespan.real() + penalty + 0.01 * static_cast<double>(trial.syncs);
    if (trial.improves_on(best)) best = std::move(trial);
    return score;
  };
  anneal(problem, best.schedule.order, simulated,
         {evaluations_for(problem.size(), budget), only_events_matter ? 1e-9 : 0.1, 0, settings.seed});
  return best;
}

}  // namespace

Trial refine(const Problem& problem, const Trial& start, const Refinement& settings) {
  int repeats = 0;
  for (const Call& call : problem.graph().workload().calls) repeats = std::max(repeats, call.repeat + 1);
  const auto trial_of = [&](std::vector<TaskId> order) {
    return try_schedule(problem.job, start.outcome.rewrites, Policy::search,
                        schedule_in_order(problem, std::move(order)), settings.memory_cap);
  };
  const auto keep_better = [](Trial& kept, Trial other) {
    if (other.improves_on(kept)) kept = std::move(other);
  };
  const bool has_window = repeats > 2 * window_repeats;
  const bool is_small = problem.size() <= largest_whole_search;
  // A window is searched for time alone, and this start lacks only memory.
  if (has_window && !is_small && start.excess > Bytes{} && start.outcome.timeline.makespan <= settings.lower_bound) {
    Trial kept = start;
    kept.outcome.policy = Policy::search;
    return kept;
  }
  const auto by_window = [&] {
    return trial_of(search_window_and_repeat(problem, start.schedule.order, repeats / 2, settings));
  };
  Trial found = has_window && !is_small
                    ? by_window()
                    : trial_of(shortest_plan(problem, start.schedule.order, settings, settings.lower_bound));
  if (has_window && is_small && found.excess > Bytes{}) keep_better(found, by_window());  // it keeps less in memory
  if (start.outcome.policy != Policy::serial) keep_better(found, start);
  found.outcome.policy = Policy::search;
  return has_window && !is_small ? found : polish(problem, std::move(found), settings);
}

}  // namespace streamsim
