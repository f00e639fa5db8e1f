#include "engine/timeline.h"

#include <algorithm>

namespace streamsim {

std::vector<Run> runs_on(const Job& job, const Timeline& timeline, int rank) {
  const auto& tasks = job.folding->tasks_of(job.folding->ranks()[rank].part);
  std::vector<Run> runs(tasks.size());
  std::ranges::transform(tasks, runs.begin(), [&](TaskId task) {
    const int participant = job.participant_index(task, rank);
    const Span& span = timeline.spans[job.folding->instance(task, participant)];
    return Run{task, &span, &job.cost(task, job.participants(task)[participant]), timeline.period.times(span.start)};
  });
  return runs;
}

}  // namespace streamsim
