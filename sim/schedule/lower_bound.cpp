#include "schedule/lower_bound.h"

#include <algorithm>
#include <limits>
#include <map>
#include <queue>
#include "engine/contention.h"
#include "engine/launches.h"

namespace streamsim {
namespace {

// An instance cannot start before `head`, and `tail` must pass after it ends.
struct Window {
  Time head;
  Time duration;
  Time tail;
};

using TimesRun = std::span<const std::int64_t>;

std::int64_t times_at(TimesRun times, TaskId task) { return times.empty() ? 1 : times[task]; }

// Calls visit(instance) for each instance that this participant of `task` must follow. A sender that is only guessed is
// left out, so the bound holds for the schedules that prove the guess wrong too.
template <class Visit>
void for_each_before(const Job& job, TaskId task, const Participant& participant, Visit visit) {
  for (const TaskId before : job.predecessors_on(task, job.folding->ranks()[participant.rank].part))
    if (const int there = job.participant_index(before, participant.rank); there >= 0)
      visit(job.folding->instance(before, there));
  const Task& recv = (*job.graph)[task];
  const auto is_guessed = [&](const auto& senders) { return senders.first == participant.root; };
  if (recv.sender != no_task && std::ranges::none_of(job.folding->assumed_equal_senders(recv.placement), is_guessed))
    visit(job.folding->instance(recv.sender, job.participant_index(recv.sender, participant.root)));
}

// The members of a collective start and end together.
void level_members(const Job& job, TaskId task, std::vector<Window>& windows, Time Window::* side) {
  if (job.participants(task).size() == 1) return;
  for (int pass = 0; pass < 2; ++pass) {
    InstanceId instance = job.folding->instance(task, 0);
    for (const Participant& participant : job.participants(task)) {
      Time& own = windows[instance++].*side;
      if (participant.members == 1) continue;
      Time& root = windows[job.folding->instance(task, job.participant_index(task, participant.root))].*side;
      own = root = std::max(own, root);
    }
  }
}

// The host launches a task after all that it depends on, on the same rank.
void wait_for_launches(const Job& job, std::vector<Window>& windows) {
  for (TaskId task = 0; task < job.graph->size(); ++task) {
    InstanceId instance = job.folding->instance(task, 0);
    for (const Participant& participant : job.participants(task)) {
      Time before;
      for (const TaskId earlier : job.predecessors_on(task, job.folding->ranks()[participant.rank].part))
        if (const int there = job.participant_index(earlier, participant.rank); there >= 0)
          before = std::max(before, windows[job.folding->instance(earlier, there)].head);
      windows[instance++].head = before + launch_cost(job, task);
    }
  }
}

// A rank's last operator starts after all its launches.
Time host_bound(const Job& job, TimesRun times) {
  Time longest;
  for (int part = 0; part < std::ssize(job.folding->classes()); ++part) {
    Time launches;
    for (const TaskId task : job.folding->tasks_of(part))
      launches += launch_cost(job, task).times(times_at(times, task));
    longest = std::max(longest, launches);
  }
  return longest;
}

void relax_edges_into(const Job& job, TaskId task, std::vector<Window>& windows, const auto& relax) {
  InstanceId instance = job.folding->instance(task, 0);
  for (const Participant& participant : job.participants(task)) {
    Window& window = windows[instance++];
    window.duration = job.solo_duration(task, participant);
    for_each_before(job, task, participant, [&](InstanceId earlier) { relax(windows[earlier], window); });
  }
}

void find_heads(const Job& job, TaskId first, std::vector<Window>& windows) {
  for (TaskId task = first; task < job.graph->size(); ++task) {
    relax_edges_into(job, task, windows,
                     [](const Window& from, Window& to) { to.head = std::max(to.head, from.head + from.duration); });
    level_members(job, task, windows, &Window::head);
  }
}

std::vector<Window> longest_paths(const Job& job) {
  std::vector<Window> windows(job.folding->instances());
  if (job.rules.has_host) wait_for_launches(job, windows);
  find_heads(job, 0, windows);
  for (TaskId task = job.graph->size(); task-- > 0;) {
    level_members(job, task, windows, &Window::tail);
    relax_edges_into(job, task, windows,
                     [](Window& from, const Window& to) { from.tail = std::max(from.tail, to.tail + to.duration); });
  }
  return windows;
}

// What the micro-batches that were left out add to the longest path. A path from one of its tasks to the same task of a
// later micro-batch can be taken again and again.
Time added_to_path(const Job& job, const std::vector<Window>& windows, Time path, TimesRun times) {
  const TaskGraph& graph = *job.graph;
  const auto may_start = [&](InstanceId instance) {
    const Window& window = windows[instance];
    if (window.head + window.duration + window.tail < path) return false;
    const TaskId task = job.folding->task_of(instance);
    return times[task] > 1 && graph.call(task).pass == Pass::forward && graph.call(task).repeat != no_repeat;
  };
  InstanceId start = 0;
  while (start < windows.size() && !may_start(start)) ++start;
  if (start == windows.size()) return {};

  constexpr Time unreached{std::numeric_limits<std::int64_t>::min()};
  const TaskId first = job.folding->task_of(start);
  std::vector<Window> from_start(windows.size(), {unreached});
  from_start[start].head = {};
  find_heads(job, first, from_start);
  const MicroBatches& micro_batches = graph.workload().micro_batches;
  Time added;
  for (TaskId task = first + 1; task < graph.size(); ++task) {
    const Call& call = graph.call(task);
    const int later = (call.part - graph.call(first).part) * micro_batches.directions;
    if (graph[task].op != graph[first].op || call.repeat != graph.call(first).repeat || call.pass != Pass::forward ||
        later <= 0 || later % micro_batches.round != 0)
      continue;
    const Time length = from_start[job.folding->instance(task, 0) + start - job.folding->instance(first, 0)].head;
    if (length > Time{}) added = std::max(added, length.times(micro_batches.left_out / later));
  }
  return added;
}

// The optimum on one machine that may interrupt its tasks: always run the one with the longest tail (Jackson's rule).
// A pool is taken as one machine, as many times as fast as it has streams.
Time preemptive_bound(std::vector<Window> windows, std::int64_t streams) {
  std::ranges::sort(windows, {}, &Window::head);
  std::priority_queue<std::pair<Time, Time>> released;  // tail, and work left
  Time now;
  Time bound;
  for (auto next = windows.begin(); next != windows.end() || !released.empty();) {
    if (released.empty()) now = std::max(now, next->head);
    for (; next != windows.end() && next->head <= now; ++next)
      released.emplace(next->tail, Time{next->duration.count / streams});
    const auto [tail, left] = released.top();
    released.pop();
    const Time turn = next == windows.end() ? left : std::min(left, next->head - now);
    now += turn;
    if (turn < left) released.emplace(tail, left - turn);
    if (turn == left) bound = std::max(bound, now + tail);
  }
  return bound;
}

// However they overlap, a rank's operators cannot use more of a resource than there is. The resources are its SMs,
// its memory, and each tier's link in each direction.
Time shared_resource_bound(const Job& job, TimesRun times) {
  constexpr std::size_t outgoing = 2;
  constexpr std::size_t incoming = outgoing + limits::tiers;
  std::vector<std::array<double, incoming + limits::tiers>> loads(job.folding->ranks().size());
  for (TaskId task = 0; task < job.graph->size(); ++task) {
    for (const Participant& participant : job.participants(task)) {
      const Demand& demand = job.cost(task, participant).demand;
      const double duration = job.solo_duration(task, participant).times(times_at(times, task)).real();
      loads[participant.rank][0] += duration * demand.sms;
      loads[participant.rank][1] += duration * demand.memory;
      if (!uses_links(demand)) continue;
      const auto load_links = [&](int rank, std::size_t first) {
        for (std::size_t tier = 0; tier < limits::tiers; ++tier)
          loads[rank].at(first + tier) += duration * demand.links.at(tier);
      };
      load_links(participant.rank, outgoing);
      if (job.graph->op(task).kind != OpKind::send)
        load_links(participant.rank, incoming);
      else if (!demand.has_own_link)
        for (const RankFolding::Route& route : job.folding->routes_from((*job.graph)[task].placement, participant.rank))
          load_links(route.to, incoming);
    }
  }
  double heaviest = 0;
  for (const auto& load : loads) heaviest = std::max(heaviest, std::ranges::max(load));
  constexpr double rounding_margin = 1 - 1e-9;
  return {checked_round(heaviest * rounding_margin)};
}

// Cuts the tasks into stretches that cannot overlap, and returns their ends. A cut follows a task that needs every
// earlier one and that every later one needs. With several ranks such a task holds up only its own, so there is no cut.
std::vector<TaskId> stretch_ends(const Job& job) {
  const TaskGraph& graph = *job.graph;
  std::vector<TaskId> ends;
  if (job.folding->ranks().size() == 1) {
    // By task: it and every later one have a predecessor below this.
    std::vector<TaskId> reach_back(graph.size() + 1, graph.size());
    for (TaskId task = graph.size(); task-- > 0;)
      reach_back[task] = std::min(
          reach_back[task + 1], graph.predecessors(task).empty() ? 0 : std::ranges::max(graph.predecessors(task)) + 1);
    TaskId reach_ahead = 0;  // every task so far has a successor at or before this
    for (TaskId task = 0; task + 1 < graph.size(); ++task) {
      if (reach_ahead <= task && reach_back[task + 1] > task) ends.push_back(task + 1);
      reach_ahead = std::max(reach_ahead,
                             graph.successors(task).empty() ? graph.size() : std::ranges::min(graph.successors(task)));
    }
  }
  ends.push_back(graph.size());
  return ends;
}

Time busiest_pool(const Problem& problem, const std::vector<Window>& windows, TaskId first, TaskId end,
                  TimesRun times) {
  std::map<std::pair<int, Pool>, std::vector<Window>> by_pool;
  for (TaskId task = first; task < end; ++task) {
    InstanceId instance = problem.job.folding->instance(task, 0);
    for (const Participant& participant : problem.job.participants(task)) {
      Window window = windows[instance++];
      window.duration = window.duration.times(times_at(times, task));
      by_pool[{participant.rank, problem.pool(task)}].push_back(window);
      if (const Pool held = problem.held(task); held.count > 0 && held != problem.pool(task))
        std::fill_n(std::back_inserter(by_pool[{participant.rank, held}]), held.count, window);
    }
  }
  Time bound;
  for (auto& [key, members] : by_pool) bound = std::max(bound, preemptive_bound(std::move(members), key.second.count));
  return bound;
}

}  // namespace

Time lower_bound(const Problem& problem, bool within_pools, std::span<const std::int64_t> times) {
  const Job& job = problem.job;
  const std::vector<Window> windows = longest_paths(job);
  Time path;
  for (const Window& window : windows) path = std::max(path, window.head + window.duration + window.tail);
  // What each stretch adds to the longest path for want of streams.
  const Time whole_path = times.empty() ? path : path + added_to_path(job, windows, path, times);
  Time bound = whole_path;
  for (TaskId first = 0; const TaskId end : within_pools ? stretch_ends(job) : std::vector<TaskId>{}) {
    const std::int64_t of_first = times_at(times, first);
    if (!times.empty() && std::ranges::count(times.subspan(first, end - first), of_first) < end - first)
      bound += std::max(Time{}, busiest_pool(problem, windows, first, end, times) - whole_path);
    else if (end - first > 1)
      bound += std::max(Time{}, busiest_pool(problem, windows, first, end, {}) - path).times(of_first);
    first = end;
  }
  if (job.rules.has_host) bound = std::max(bound, host_bound(job, times));
  return job.rules.contention == Contention::shared ? std::max(bound, shared_resource_bound(job, times)) : bound;
}

}  // namespace streamsim
