// The two policies that look only at the graph's shape, and give each chain of it a lane.
#include <fmt/core.h>

#include <algorithm>

#include "schedule/policies/policies.h"
#include "schedule/verify/ancestry.h"

namespace streamsim {
namespace {

// A lane gets a stream of its own. Where streams are capped, the lanes share those of each pool, round robin.
Schedule on_lanes(const Problem& problem, std::vector<TaskId> order, const std::vector<std::size_t>& lane_of,
                  bool opens_streams) {
  Schedule schedule{std::move(order), std::vector<StreamId>(problem.size()), problem.streams};
  const std::size_t spare_streams = limits::streams - problem.streams.size();
  std::vector<StreamId> opened;
  for (const TaskId task : schedule.order) {
    const Operator& op = problem.graph().op(task);
    const bool is_free = op.stream.empty() && (op.about().role == Role::compute || op.about().role == Role::comm);
    if (!opens_streams || !is_free || spare_streams == 0) {
      schedule.stream_of[task] = problem.pool(task).first + lane_of[task] % problem.pool(task).count;
      continue;
    }
    const std::size_t lane = lane_of[task] % spare_streams;
    while (opened.size() <= lane) {
      const std::string name = fmt::format("stream{}", opened.size());
      opened.push_back(std::ranges::find(schedule.streams, name) - schedule.streams.begin());
      if (opened.back() == schedule.streams.size()) schedule.streams.push_back(name);
    }
    schedule.stream_of[task] = opened[lane];
  }
  return schedule;
}

Dag without_implied_edges(const TaskGraph& graph) {
  Ancestry ancestry(graph);
  std::vector<Dag::Edge> edges;
  for (TaskId task = 0; task < graph.size(); ++task) {
    const std::span<const TaskId> predecessors = graph.predecessors(task);
    if (predecessors.size() > 1) ancestry.walk_behind(task, std::ranges::min(predecessors));
    for (const TaskId before : predecessors)
      if (predecessors.size() == 1 || !ancestry.found(before)) edges.emplace_back(before, task);
  }
  return {graph.size(), edges};
}

// Deepest first, each task claims its deepest unclaimed producer. Returns whom each has claimed.
std::vector<TaskId> claim_producers(const TaskGraph& graph, const std::vector<TaskId>& by_depth,
                                    const std::vector<int>& depth) {
  std::vector<TaskId> claim(graph.size(), no_task);
  std::vector<bool> is_claimed(graph.size());
  std::vector<TaskId> deepest_first = by_depth;
  std::ranges::stable_sort(deepest_first, std::greater{}, [&](TaskId task) { return depth[task]; });
  for (const TaskId task : deepest_first) {
    for (const TaskId before : graph.predecessors(task))
      if (!is_claimed[before] && (claim[task] == no_task || depth[before] > depth[claim[task]])) claim[task] = before;
    if (claim[task] != no_task) is_claimed[claim[task]] = true;
  }
  return claim;
}

}  // namespace

Schedule wavefront_schedule(const Problem& problem, bool opens_streams) {
  const Dag dag = without_implied_edges(problem.graph());
  std::vector<std::size_t> unfinished_inputs(problem.size());
  std::vector<TaskId> ready;
  for (TaskId task = 0; task < problem.size(); ++task) {
    unfinished_inputs[task] = dag.predecessors(task).size();
    if (unfinished_inputs[task] == 0) ready.push_back(task);
  }
  std::vector<TaskId> order;
  std::vector<std::size_t> lane_of(problem.size());
  std::vector<std::size_t> barriers;
  while (!ready.empty()) {
    if (!order.empty()) barriers.push_back(order.size());
    std::vector<TaskId> tails = std::exchange(ready, {});
    std::ranges::sort(tails);
    for (std::size_t lane = 0; lane < tails.size(); ++lane) {
      for (TaskId& tail = tails[lane];; tail = dag.successors(tail).front()) {
        order.push_back(tail);
        lane_of[tail] = lane;
        if (dag.successors(tail).size() != 1 || unfinished_inputs[dag.successors(tail).front()] != 1) break;
      }
    }
    for (const TaskId tail : tails)
      for (const TaskId next : dag.successors(tail))
        if (--unfinished_inputs[next] == 0) ready.push_back(next);
  }
  Schedule schedule = on_lanes(problem, std::move(order), lane_of, opens_streams);
  schedule.barriers = std::move(barriers);
  return schedule;
}

Schedule asap_schedule(const Problem& problem, bool opens_streams) {
  const TaskGraph& graph = problem.graph();
  std::vector<int> depth(graph.size());
  for (TaskId task = 0; task < graph.size(); ++task)
    for (const TaskId before : graph.predecessors(task)) depth[task] = std::max(depth[task], depth[before] + 1);
  std::vector<TaskId> order = written_order(problem);
  std::ranges::stable_sort(order, {}, [&](TaskId task) { return depth[task]; });
  const std::vector<TaskId> claim = claim_producers(graph, order, depth);
  std::vector<TaskId> chain_end = written_order(problem);
  for (TaskId task = graph.size(); task-- > 0;)
    if (claim[task] != no_task) chain_end[claim[task]] = chain_end[task];

  Ancestry ancestry(graph);
  std::vector<TaskId> lane_ends;
  std::vector<std::size_t> lane_of(graph.size());
  std::size_t overflow = 0;
  for (const TaskId task : order) {
    if (claim[task] != no_task) {
      lane_of[task] = lane_of[claim[task]];
      continue;
    }
    // A chain's end is never a direct predecessor here, or this task would have claimed it.
    std::size_t lane = lane_ends.size();
    if (depth[task] > 1) {
      ancestry.walk_behind(task, std::ranges::min(lane_ends));
      lane = std::ranges::find_if(lane_ends, [&](TaskId end) { return ancestry.found(end); }) - lane_ends.begin();
    }
    if (lane == limits::streams) lane = overflow++ % limits::streams;
    lane_ends.resize(std::max(lane_ends.size(), lane + 1));
    lane_ends[lane] = chain_end[task];
    lane_of[task] = lane;
  }
  return on_lanes(problem, std::move(order), lane_of, opens_streams);
}

}  // namespace streamsim
