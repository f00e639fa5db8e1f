#include "engine/breakdown.h"

#include <algorithm>

namespace streamsim {
namespace {

template <class Filter>
Time busy_time(const std::vector<Run>& by_start, Filter counts) {
  Time busy;
  Time covered;
  for (const Run& run : by_start) {
    if (!counts(run) || run.span->end <= covered) continue;
    busy += run.span->end - std::max(covered, run.span->start);
    covered = run.span->end;
  }
  return busy;
}

}  // namespace

Breakdown breakdown_on(const Job& job, const Timeline& timeline, int rank) {
  std::vector<Run> runs = runs_on(job, timeline, rank);
  std::erase_if(runs, [&](const Run& run) { return job.graph->op(run.task).kind == OpKind::host; });
  std::ranges::sort(runs, {}, [](const Run& run) { return run.span->start; });
  const auto kind = [&](const Run& run) -> const KindInfo& { return job.graph->op(run.task).about(); };
  const Time compute = busy_time(runs, [&](const Run& run) { return kind(run).role != Role::comm; });
  const Time comm = busy_time(runs, [&](const Run& run) { return kind(run).communicates(); });
  const Time either = busy_time(runs, [](const Run&) { return true; });
  Breakdown breakdown{compute, comm, comm - (either - compute), either - compute, timeline.makespan - either};
  for (const Run& run : runs)
    if (kind(run).role == Role::comm) breakdown.exposed_by_channel[job.graph->op(run.task).channel];
  for (auto& entry : breakdown.exposed_by_channel)
    entry.second = busy_time(runs,
                             [&](const Run& run) {
                               return kind(run).role != Role::comm || job.graph->op(run.task).channel == entry.first;
                             }) -
                   compute;
  return breakdown;
}

Totals totals_on(const Job& job, const Timeline& timeline, int rank) {
  Totals totals;
  for (const Run& run : runs_on(job, timeline, rank)) {
    totals.kernels += job.graph->op(run.task).about().family == Family::view ? 0 : 1;
    totals.flops += run.cost->work.total_mma_ops() + run.cost->work.total_vector_ops();
    totals.hbm_bytes += run.cost->work.traffic();
    if (const Fused* fused = job.graph->op(run.task).fused.get()) {
      totals.kernels_saved += std::ssize(fused->members) - 1;
      totals.bytes_saved += fused->bytes_saved;
      totals.loop_reorders += fused->reorders;
    }
  }
  return totals;
}

}  // namespace streamsim
