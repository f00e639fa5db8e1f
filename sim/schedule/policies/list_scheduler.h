#pragma once

// List scheduling: given a launch order, chooses the streams and estimates the makespan, far faster than the engine.

#include <span>
#include <vector>

#include "schedule/problem.h"

namespace streamsim {

// A task's place in a plan. Plans ignore contention: they guide the policies, and only the engine's times are shown.
struct Slot {
  Time start;
  Time end;
  StreamId stream = 0;
  TaskId cause = no_task;  // what it starts right after
};

// When its inputs let a task start on a stream, with the predecessor that decides it.
inline Slot earliest_by_inputs(const Problem& problem, std::span<const TaskId> predecessors, StreamId stream,
                               const std::vector<Slot>& slots) {
  Slot slot{.stream = stream};
  for (const TaskId before : predecessors) {
    const Time seen =
        slots[before].stream == stream ? slots[before].end : slots[before].end + problem.job.rules.sync_overhead;
    if (seen >= slot.start) slot = {.start = seen, .stream = stream, .cause = before};
  }
  return slot;
}

// Puts each task of an order at the end of the stream of its pool where it starts first.
class ListScheduler {
 public:
  explicit ListScheduler(const Problem& problem);

  Time place(std::span<const TaskId> order);  // returns the plan's makespan
  const std::vector<Slot>& slots() const { return slots_; }
  Time makespan() const { return makespan_; }
  Schedule schedule(std::vector<TaskId> order) const;  // of the order last placed

 private:
  struct Tail {
    Time end;
    TaskId task = no_task;
  };

  const Problem& problem_;
  std::vector<Slot> slots_;
  Time makespan_;
  std::vector<Tail> tails_;  // by part and stream: in a plan, the ranks of a part fare alike
};

Schedule schedule_in_order(const Problem& problem, std::vector<TaskId> order);

}  // namespace streamsim
