#include <algorithm>

#include "schedule/policies/policies.h"

namespace streamsim {

// Depth first, so that a result is used up before the next is made. Of the tasks that one sets free, the one that
// allocates least goes first.
std::vector<TaskId> frugal_order(const TaskGraph& graph) {
  const auto allocated = [&](TaskId task) {
    Bytes bytes;
    for (const BufferUse& use : graph.uses(task))
      if (use.access == BufferUse::write) bytes += graph.allocations()[use.buffer].bytes;
    return std::pair(bytes, task);
  };
  std::vector<std::size_t> missing(graph.size());
  std::vector<TaskId> ready;
  for (TaskId task = graph.size(); task-- > 0;) {
    missing[task] = graph.predecessors(task).size();
    if (missing[task] == 0) ready.push_back(task);
  }
  std::vector<TaskId> order;
  while (!ready.empty()) {
    order.push_back(ready.back());
    ready.pop_back();
    const auto older = std::ssize(ready);
    for (const TaskId next : graph.successors(order.back()))
      if (--missing[next] == 0) ready.push_back(next);
    std::ranges::sort(ready.begin() + older, ready.end(), std::greater{}, allocated);
  }
  return order;
}

}  // namespace streamsim
