#include "engine/timeline.h"

namespace streamsim {

std::vector<Run> runs_on(const Job& job, const Timeline& timeline, int rank) {
  const auto& tasks = job.fleet->tasks_of(job.fleet->ranks()[rank].part);
  std::vector<Run> runs;
  runs.reserve(tasks.size());
  for (const TaskId task : tasks) {
    const int seat = job.seat_of(task, rank);

    runs.push_back({task, &timeline.spans[job.fleet->instance(task, seat)], &job.cost(task, job.seats(task)[seat])});
  }
  return runs;
}

}  // namespace streamsim
