#include "engine/timeline.h"

#include <algorithm>

namespace streamsim {

std::vector<Run> runs_on(const Job& job, const Timeline& timeline, int rank) {
  const auto& tasks = job.fleet->tasks_of(job.fleet->ranks()[rank].part);
  std::vector<Run> runs(tasks.size());
  std::ranges::transform(tasks, runs.begin(), [&](TaskId task) {
    const int seat = job.seat_of(task, rank);
    return Run{task, &timeline.spans[job.fleet->instance(task, seat)], &job.cost(task, job.seats(task)[seat])};
  });
  return runs;
}

}  // namespace streamsim
