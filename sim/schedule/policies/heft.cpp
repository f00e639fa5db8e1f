#include <algorithm>

#include "schedule/policies/list_scheduler.h"
#include "schedule/policies/policies.h"

namespace streamsim {
namespace {

// When one stream is free: in gaps between its tasks, and from its horizon on.
class Calendar {
 public:
  Time first_fit(Time from, Time duration) const {
    constexpr int most_gaps_tried = 64;  // keeps a wide graph from taking quadratic time
    auto gap = std::ranges::upper_bound(gaps_, from, {}, &Gap::end);
    for (int tried = 0; gap != gaps_.end() && tried < most_gaps_tried; ++gap, ++tried)
      if (std::max(from, gap->start) + duration <= gap->end) return std::max(from, gap->start);
    return std::max(from, horizon_);
  }

  void book(Time start, Time end) {
    if (start >= horizon_) {
      if (start > horizon_) gaps_.push_back({horizon_, start});
      horizon_ = end;
      return;
    }
    const auto gap = std::ranges::upper_bound(gaps_, start, {}, &Gap::end);
    const Gap before{std::exchange(gap->start, end), start};
    const auto after = gap->start == gap->end ? gaps_.erase(gap) : gap;
    if (before.start < before.end) gaps_.insert(after, before);
  }

 private:
  struct Gap {
    Time start;
    Time end;
  };

  std::vector<Gap> gaps_;
  Time horizon_;
};

std::vector<TaskId> by_falling_upward_rank(const Problem& problem) {
  std::vector<Time> rank(problem.size());
  for (TaskId task = problem.size(); task-- > 0;) {
    for (const TaskId next : problem.graph().successors(task)) rank[task] = std::max(rank[task], rank[next]);
    rank[task] += problem.durations[task];
  }
  std::vector<TaskId> order = written_order(problem);
  std::ranges::stable_sort(order, std::greater{}, [&](TaskId task) { return rank[task]; });
  return order;
}

}  // namespace

Schedule heft_schedule(const Problem& problem) {
  const std::size_t streams = problem.streams.size();
  std::vector<Calendar> calendars(problem.job.folding->classes().size() * streams);
  std::vector<Slot> slots(problem.size());
  Schedule schedule{by_falling_upward_rank(problem), std::vector<StreamId>(problem.size()), problem.streams};

  for (const TaskId task : schedule.order) {
    const Pool pool = problem.pool(task);
    const Time duration = problem.durations[task];
    Slot& best = slots[task];
    const auto for_each_calendar = [&](StreamId stream, auto visit) {
      const Pool held = problem.held(task);
      for (const int part : problem.job.parts(task)) {
        visit(calendars[part * streams + stream]);
        for (StreamId other = held.first; other < held.first + held.count; ++other)
          if (other != stream) visit(calendars[part * streams + other]);
      }
    };
    for (StreamId stream = pool.first; stream < pool.first + pool.count; ++stream) {
      Time start = earliest_by_inputs(problem, problem.graph().predecessors(task), stream, slots).start;
      for (Time tried{-1}; start != tried;) {
        tried = start;
        for_each_calendar(stream, [&](const Calendar& calendar) { start = calendar.first_fit(start, duration); });
      }
      if (stream == pool.first || start < best.start) best = {start, start + duration, stream};
    }
    for_each_calendar(best.stream, [&](Calendar& calendar) { calendar.book(best.start, best.end); });
    schedule.stream_of[task] = best.stream;
  }
  std::ranges::stable_sort(schedule.order, {},
                           [&](TaskId task) { return std::pair(slots[task].start, slots[task].end); });
  return schedule;
}

}  // namespace streamsim
