#include "schedule/policies/policies.h"

#include <numeric>

#include <algorithm>
#include "schedule/policies/list_scheduler.h"

namespace streamsim {
namespace {

// The written order, but a collective of a paired pass comes right after the last operator that it waits for. The other
// pass's kernels are written in between, and would otherwise launch their own collective ahead of it.
std::vector<TaskId> order_by_roles(const Problem& problem) {
  const TaskGraph& graph = problem.graph();
  std::vector<TaskId> order = written_order(problem);
  if (std::ranges::none_of(graph.workload().calls, &Call::is_paired)) return order;
  std::vector<TaskId> place = order;
  for (TaskId task = 0; task < graph.size(); ++task) {
    const Operator& op = graph.op(task);
    if (!graph.call(task).is_paired || op.about().family != Family::collective || op.channel > Channel::context ||
        graph.predecessors(task).empty())
      continue;
    place[task] = 0;
    for (const TaskId before : graph.predecessors(task)) place[task] = std::max(place[task], place[before]);
  }
  std::ranges::stable_sort(order, {}, [&](TaskId task) { return place[task]; });
  return order;
}

}  // namespace

std::vector<TaskId> written_order(const Problem& problem) {
  std::vector<TaskId> order(problem.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Schedule serial_schedule(const Problem& problem) {
  return {written_order(problem), std::vector<StreamId>(problem.size()), {problem.streams.front()}};
}

Schedule schedule_by(Policy policy, const Problem& problem, bool opens_streams) {
  switch (policy) {
    case Policy::wavefront: return wavefront_schedule(problem, opens_streams);
    case Policy::asap: return asap_schedule(problem, opens_streams);
    case Policy::roles: return schedule_in_order(problem, order_by_roles(problem));
    case Policy::heft: return heft_schedule(problem);
    case Policy::serial:
    case Policy::search:
    case Policy::program:
    case Policy::recorded: break;
  }
  return serial_schedule(problem);
}

}  // namespace streamsim
