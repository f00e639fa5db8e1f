#pragma once

#include <algorithm>
#include <vector>

#include "graph/task_graph.h"

namespace streamsim {

// Which tasks come before a given one through any chain of dependencies.
class Ancestry {
 public:
  explicit Ancestry(const TaskGraph& graph) : graph_(graph), seen_by_(graph.size()) {}

  // Finds the ancestors of the task's predecessors, back to `oldest`. In a huge graph the walk is cut short, which
  // can cost a policy a stream or a barrier, and never safety.
  void walk_behind(TaskId task, TaskId oldest) {
    constexpr std::size_t visits_for_a_graph = 50'000'000;
    constexpr std::size_t edges_for_a_visit = 8;
    ++walk_;
    const std::span<const TaskId> predecessors = graph_.predecessors(task);
    queue_.assign(predecessors.begin(), predecessors.end());
    const std::size_t most = queue_.size() + visits_for_a_graph / graph_.size();
    std::size_t edges_left = edges_for_a_visit * most;
    for (std::size_t next = 0; next < std::min(queue_.size(), most); ++next) {
      const std::span<const TaskId> edges = graph_.predecessors(queue_[next]);
      if (edges.size() > edges_left) continue;
      edges_left -= edges.size();
      for (const TaskId before : edges)
        if (before >= oldest && std::exchange(seen_by_[before], walk_) != walk_) queue_.push_back(before);
    }
  }

  bool found(TaskId task) const { return seen_by_[task] == walk_; }

 private:
  const TaskGraph& graph_;
  std::vector<std::uint32_t> seen_by_;
  std::vector<TaskId> queue_;
  std::uint32_t walk_ = 0;
};

}  // namespace streamsim
