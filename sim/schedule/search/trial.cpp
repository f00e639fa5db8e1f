#include "schedule/search/trial.h"

#include <algorithm>
#include <tuple>

#include "engine/analysis/memory.h"
#include "engine/steady_state.h"
#include "schedule/synchronise.h"
#include "schedule/verify/verify.h"

namespace streamsim {

// Most schedules cannot pass the cap even if nothing is ever freed, which spares them the sort.
Bytes excess_memory(const Outcome& outcome, Bytes cap) {
  double everything = outcome.job.graph->workload().workspace.real();
  for (const Allocation& allocation : outcome.job.graph->allocations()) everything += allocation.bytes.real();
  if (everything <= cap.real() && outcome.timeline.period.more == 0) return {};
  return std::max(Bytes{}, fullest(memory_of_each(outcome.job, outcome.timeline, cap)).peak() - cap);
}

bool Trial::beats(const Trial& other) const {
  const auto merit = [](const Trial& trial) {
    return std::tuple(!trial.fits(), trial.outcome.timeline.makespan, trial.syncs);
  };
  return merit(*this) < merit(other);
}

bool Trial::improves_on(const Trial& other) const {
  return excess == other.excess ? beats(other) : excess < other.excess;
}

Trial try_program(Outcome untimed, Bytes memory_cap) {
  Trial trial{std::move(untimed)};
  trial.outcome.timeline = verify_and_execute(trial.outcome.job, trial.outcome.program);
  trial.excess = excess_memory(trial.outcome, memory_cap);
  constexpr int barrier_weight = 3;  // it stops every stream, which is worse than a record and its wait
  for (const RankProgram& part : trial.outcome.program.parts) {
    const SyncCounts counts = count_syncs(part, trial.outcome.job, trial.outcome.timeline);
    trial.syncs += counts.records + counts.waits + barrier_weight * counts.barriers;
  }
  return trial;
}

Trial try_schedule(const Job& job, const Rewrites& rewrites, Policy policy, Schedule schedule, Bytes memory_cap) {
  Trial trial = try_program({rewrites, policy, job, synchronise(job, schedule)}, memory_cap);
  trial.schedule = std::move(schedule);
  return trial;
}

}  // namespace streamsim
