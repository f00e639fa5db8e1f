#include "frontends/result.h"

#include <algorithm>

#include "engine/engine.h"
#include "engine/steady_state.h"
#include "frontends/ranges.h"
#include "schedule/search/jobs.h"

namespace streamsim {

const RankProgram& Result::last_program() const {
  return outcome.program.parts[outcome.job.folding->ranks()[outcome.timeline.last_rank].part];
}

Result result_of(const Setup& setup, Choice choice, const RunOptions& options) {
  const Cluster& cluster = setup.cluster;
  Result result{.outcome = std::move(choice.best),
                .candidates = std::move(choice.candidates),
                .serial_makespan = choice.serial_makespan,
                .lower_bound = choice.lower_bound};
  Job& job = result.outcome.job;
  Timeline& timeline = result.outcome.timeline;
  if (!options.fold) {
    job = refolded(job, cluster, result.outcome.program, false);
    timeline = execute(job, result.outcome.program);
  }
  result.breakdown = breakdown_on(job, timeline, timeline.last_rank);
  result.totals = totals_on(job, timeline, timeline.last_rank);
  result.syncs = count_syncs(result.last_program(), job, timeline);
  result.memories = memory_of_each(job, timeline, setup.memory_cap());
  result.memory = fullest(result.memories);
  result.critical_path = critical_path(job, timeline);
  result.range = Range::around(seconds(result.makespan()), error_of(result));
  if (cluster.device.price_per_hour) result.price_per_hour = *cluster.device.price_per_hour * cluster.devices;

  result.warnings = job.graph->workload().warnings;
  std::ranges::copy(job.costs->warnings(), std::back_inserter(result.warnings));
  if (!is_exact(job, result.outcome.program, timeline))
    result.warnings.emplace_back(
        "This timeline never repeats exactly, so its later micro-batches take the pace of those simulated, which "
        "varied by under 1%. --no-fold simulates them all.");
  return result;
}

Result search_result(const Setup& setup, const SearchSpace& space, const RunOptions& options) {
  Result result = result_of(setup, choose_schedule(setup, space, options.jobs), options);
  result.allowed_rewrites = space.allowed;
  result.fusion = space.fusion;

  const ScheduleSpec& schedule = setup.schedule;
  const auto is_pinned = [](const Operator* op) { return !op->stream.empty(); };
  if (schedule.policy == Policy::serial && std::ranges::any_of(result.outcome.job.graph->operators(), is_pinned))
    result.warnings.emplace_back("The serial policy runs pinned operators on its one stream too.");
  if ((schedule.policy != Policy::search || schedule.rewrites) && schedule.overlap && !schedule.overlap->empty())
    result.warnings.emplace_back(
        "schedule.overlap has no effect here: only the search chooses among rewrites, and only where none are given.");
  return result;
}

}  // namespace streamsim
