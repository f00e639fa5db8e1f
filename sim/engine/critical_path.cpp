#include "engine/critical_path.h"

#include <algorithm>

namespace streamsim {
namespace {

struct Blame {
  InstanceId cause;
  Holdup holdup;
};

// An edge that only keeps a framework's launch order is a wait for the stream.
bool needs(const TaskGraph& graph, TaskId task, TaskId earlier) {
  if (std::ranges::count(graph.predecessors(task), earlier) == 0) return false;
  return graph.op(task).turn == Turn::free || graph.op(earlier).turn != Turn::holds ||
         std::ranges::any_of(graph.uses(task), [&](const BufferUse& use) {
           return std::ranges::count(graph.uses(earlier), use.buffer, &BufferUse::buffer) > 0;
         });
}

Blame blame(const Job& job, const Timeline& timeline, TaskId task, const Seat& seat, const Span& span) {
  if (const TaskId sender = (*job.graph)[task].sender; sender != no_task && span.end > span.ready)
    return {job.fleet->instance(sender, job.seat_of(sender, seat.host)), Holdup::data};
  if (span.start > span.ready) {
    InstanceId member = job.fleet->instance(task, 0);
    for (const Seat& other : job.seats(task)) {
      const Span& theirs = timeline.spans[member++];
      if (other.host == seat.host && theirs.ready == span.start) return {theirs.cause, Holdup::late_rank};
    }
  }
  if (span.cause == no_instance) return {no_instance, Holdup::start};
  return {span.cause, needs(*job.graph, task, job.fleet->task_of(span.cause)) ? Holdup::data : Holdup::stream};
}

}  // namespace

std::vector<PathStep> critical_path(const Job& job, const Timeline& timeline) {
  InstanceId instance = no_instance;
  for (const Run& run : runs_on(job, timeline, timeline.last_rank))
    if (run.span->end == timeline.makespan) instance = run.span - timeline.spans.data();
  std::vector<PathStep> path;
  while (instance != no_instance) {
    const TaskId task = job.fleet->task_of(instance);
    const Seat& seat = job.seats(task)[instance - job.fleet->instance(task, 0)];
    const Blame found = blame(job, timeline, task, seat, timeline.spans[instance]);
    path.push_back({task, job.fleet->ranks()[seat.rank].rank, timeline.spans[instance], found.holdup});
    instance = found.cause;
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace streamsim
