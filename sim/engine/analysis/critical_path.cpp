#include "engine/analysis/critical_path.h"

#include <algorithm>

namespace streamsim {
namespace {

// A cause is most often the task just before, which spares the search.
TaskId task_of(const RankFolding& folding, InstanceId instance, TaskId effect) {
  const bool is_previous =
      effect > 0 && folding.instance(effect - 1, 0) <= instance && instance < folding.instance(effect, 0);
  return is_previous ? effect - 1 : folding.task_of(instance);
}

struct Blame {
  InstanceId cause;
  Holdup holdup;
};

// An edge that only keeps a framework's launch order is a wait for the stream.
bool needs(const TaskGraph& graph, TaskId task, TaskId earlier) {
  if (std::ranges::count(graph.predecessors(task), earlier) == 0) return false;
  return graph.op(task).launch_order == LaunchOrder::free || graph.op(earlier).launch_order != LaunchOrder::holds ||
         std::ranges::any_of(graph.uses(task), [&](const BufferUse& use) {
           return std::ranges::count(graph.uses(earlier), use.buffer, &BufferUse::buffer) > 0;
         });
}

Blame blame(const Job& job, const Timeline& timeline, TaskId task, const Participant& participant, const Span& span) {
  if (const TaskId sender = (*job.graph)[task].sender; sender != no_task && span.end > span.ready)
    return {job.folding->instance(sender, job.participant_index(sender, participant.root)), Holdup::data};
  if (span.start > span.ready) {
    InstanceId member = job.folding->instance(task, 0);
    for (const Participant& other : job.participants(task)) {
      const Span& theirs = timeline.spans[member++];
      if (other.root == participant.root && theirs.ready == span.start) return {theirs.cause, Holdup::late_rank};
    }
  }
  if (span.cause == no_instance)
    return {no_instance, job.rules.has_host && span.ready > Time{} ? Holdup::host : Holdup::start};
  return {span.cause, needs(*job.graph, task, task_of(*job.folding, span.cause, task)) ? Holdup::data : Holdup::stream};
}

}  // namespace

std::vector<PathStep> critical_path(const Job& job, const Timeline& timeline) {
  InstanceId instance = no_instance;
  for (const Run& run : runs_on(job, timeline, timeline.last_rank))
    if (timeline.period.in_whole(run.span->end) == timeline.makespan) instance = run.span - timeline.spans.data();
  std::vector<PathStep> path;
  while (instance != no_instance) {
    const TaskId task = task_of(*job.folding, instance, path.empty() ? 0 : path.back().task);
    const Participant& participant = job.participants(task)[instance - job.folding->instance(task, 0)];
    const Blame found = blame(job, timeline, task, participant, timeline.spans[instance]);
    path.push_back({task, job.folding->ranks()[participant.rank].rank, timeline.spans[instance], found.holdup});
    instance = found.cause;
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace streamsim
