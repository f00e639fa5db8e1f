#include "engine/timeline.h"

namespace streamsim {

std::vector<Run> runs_on(const Job& job, const Timeline& timeline, int rank) {
  std::vector<Run> runs;
  for (const TaskId task : job.fleet->tasks_of(job.fleet->ranks()[rank].part)) {
    const int seat = job.seat_of(task, rank);

    runs.push_back({task, &timeline.spans[job.fleet->instance(task, seat)], &job.cost(task, job.seats(task)[seat])});
  }
  return runs;
}

}  // namespace streamsim
