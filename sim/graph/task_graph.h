#pragma once

// A workload unrolled into tasks: one for each operator of each call, in the written order. Every dependency is derived
// here, as are the buffers that each task touches, and the schedulers, the verifier and the engine all read them from
// here.
//
// A task is not copied for each rank: its placement says which ranks run it. An edge binds on each rank that runs both
// of its tasks, and from a send to its recv.

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "graph/dag.h"
#include "graph/workload.h"

namespace streamsim {

using TaskId = Dag::Vertex;
constexpr TaskId no_task = std::numeric_limits<TaskId>::max();

// One operator in one call.
struct Task {
  std::uint32_t op;  // in TaskGraph::operators()
  std::uint32_t call;
  PlacementId placement;
  TaskId sender = no_task;  // for a recv
};

struct BufferUse {
  enum Access : std::uint8_t { read, write, overwrite };
  BufferId buffer;
  Access access;
};

struct Allocation {
  Bytes bytes;
  Storage storage;
  bool is_result = false;  // kept to the end of the step
};

class TaskGraph {
 public:
  explicit TaskGraph(Workload workload);
  TaskGraph(const TaskGraph&) = delete;
  TaskGraph& operator=(const TaskGraph&) = delete;

  const Workload& workload() const { return workload_; }
  const std::vector<const Operator*>& operators() const { return operators_; }
  const std::vector<Allocation>& allocations() const { return allocations_; }

  TaskId size() const { return tasks_.size(); }
  const Task& operator[](TaskId task) const { return tasks_[task]; }
  const Operator& op(TaskId task) const { return *operators_[tasks_[task].op]; }
  const Call& call(TaskId task) const { return workload_.calls[tasks_[task].call]; }
  const Placement& placement(TaskId task) const { return workload_.placements[tasks_[task].placement]; }
  std::string name(TaskId task) const { return call(task).prefix + op(task).name; }

  std::span<const TaskId> predecessors(TaskId task) const { return dag_.predecessors(task); }
  std::span<const TaskId> successors(TaskId task) const { return dag_.successors(task); }
  std::span<const BufferUse> uses(TaskId task) const {
    return {uses_.data() + first_use_[task], uses_.data() + first_use_[task + 1]};
  }

 private:
  class Unroller;

  Workload workload_;
  std::vector<const Operator*> operators_;
  std::vector<Task> tasks_;
  std::vector<Allocation> allocations_;
  std::vector<BufferUse> uses_;
  std::vector<std::size_t> first_use_{0};
  Dag dag_;
};

}  // namespace streamsim
