#include "schedule/policies/list_scheduler.h"

#include <algorithm>

namespace streamsim {

ListScheduler::ListScheduler(const Problem& problem)
    : problem_(problem),
      slots_(problem.size()),
      tails_(problem.job.folding->classes().size() * problem.streams.size()) {}

Time ListScheduler::place(std::span<const TaskId> order) {
  std::ranges::fill(tails_, Tail{});
  const std::size_t streams = problem_.streams.size();
  makespan_ = {};
  for (const TaskId task : order) {
    const Pool pool = problem_.pool(task);
    const std::vector<int>& parts = problem_.job.parts(task);
    const std::span<const TaskId> predecessors = problem_.graph().predecessors(task);
    Slot best;
    Time best_free;
    for (StreamId stream = pool.first; stream < pool.first + pool.count; ++stream) {
      Slot slot = earliest_by_inputs(problem_, predecessors, stream, slots_);
      Time free;
      for (const int part : parts) {
        const Tail& tail = tails_[part * streams + stream];
        free = std::max(free, tail.end);
        if (tail.end > slot.start) slot = {.start = tail.end, .stream = stream, .cause = tail.task};
      }
      // Among equal starts, the stream that has idled least: that keeps chains together and early streams free.
      if (stream == pool.first || slot.start < best.start || (slot.start == best.start && free > best_free)) {
        best = slot;
        best_free = free;
      }
    }
    const Pool held = problem_.held(task);
    for (StreamId stream = held.first; stream < held.first + held.count; ++stream) {
      for (const int part : parts) {
        const Tail& tail = tails_[part * streams + stream];
        if (tail.end > best.start) best = {.start = tail.end, .stream = best.stream, .cause = tail.task};
      }
    }
    best.end = best.start + problem_.durations[task];
    slots_[task] = best;
    for (const int part : parts) {
      tails_[part * streams + best.stream] = {best.end, task};
      std::fill_n(&tails_[part * streams + held.first], held.count, Tail{best.end, task});
    }
    makespan_ = std::max(makespan_, best.end);
  }
  return makespan_;
}

Schedule ListScheduler::schedule(std::vector<TaskId> order) const {
  Schedule schedule{.order = std::move(order), .streams = problem_.streams};
  schedule.stream_of.reserve(slots_.size());
  for (const Slot& slot : slots_) schedule.stream_of.push_back(slot.stream);
  return schedule;
}

Schedule schedule_in_order(const Problem& problem, std::vector<TaskId> order) {
  ListScheduler scheduler(problem);
  scheduler.place(order);
  return scheduler.schedule(std::move(order));
}

}  // namespace streamsim
