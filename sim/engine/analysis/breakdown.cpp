#include "engine/analysis/breakdown.h"

#include <algorithm>

namespace streamsim {
namespace {

struct Busy {
  Time start;
  Time end;
  Channel channel;
  bool computes = false;  // the host does neither
  bool communicates = false;
};

std::vector<Busy> busy_by_start(const Job& job, const Timeline& timeline, int rank) {
  const std::vector<Run> runs = runs_on(job, timeline, rank);
  std::vector<Busy> all;
  all.reserve(runs.size());
  for (const Run& run : runs) {
    const Operator& op = job.graph->op(run.task);
    const KindInfo& kind = op.about();
    all.push_back({run.span->start, run.span->end, op.channel, kind.role != Role::comm && kind.role != Role::host,
                   kind.communicates()});
  }
  for (const LaunchWait& wait : timeline.host_waits)
    if (wait.rank == rank) all.push_back({wait.start, wait.end});
  for (Busy& each : all) {
    each.start = timeline.period.in_whole(each.start);
    each.end = timeline.period.in_whole(each.end);
  }
  if (!std::ranges::is_sorted(all, {}, &Busy::start)) std::ranges::stable_sort(all, {}, &Busy::start);
  return all;
}

template <class Filter>
Time busy_time(const std::vector<Busy>& by_start, Filter counts) {
  Time busy;
  Time covered;
  for (const Busy& each : by_start) {
    if (!counts(each) || each.end <= covered) continue;
    busy += each.end - std::max(covered, each.start);
    covered = each.end;
  }
  return busy;
}

}  // namespace

Breakdown breakdown_on(const Job& job, const Timeline& timeline, int rank) {
  const std::vector<Busy> all = busy_by_start(job, timeline, rank);
  const Time compute = busy_time(all, [](const Busy& each) { return each.computes; });
  const Time comm = busy_time(all, [](const Busy& each) { return each.communicates; });
  const Time either = busy_time(all, [](const Busy& each) { return each.computes || each.communicates; });
  Breakdown breakdown{compute, comm, comm - (either - compute), either - compute, timeline.makespan - either};
  for (const Busy& each : all)
    if (each.communicates && !each.computes) breakdown.exposed_by_channel[each.channel];
  for (auto& entry : breakdown.exposed_by_channel)
    entry.second = busy_time(all,
                             [&](const Busy& each) {
                               return each.computes || (each.communicates && each.channel == entry.first);
                             }) -
                   compute;
  if (!std::ranges::all_of(all, [](const Busy& each) { return each.computes || each.communicates; }))
    breakdown.host_bound = busy_time(all, [](const Busy&) { return true; }) - either;
  return breakdown;
}

Totals totals_on(const Job& job, const Timeline& timeline, int rank) {
  Totals totals;
  for (const Run& run : runs_on(job, timeline, rank)) {
    totals.kernels += job.graph->op(run.task).about().family == Family::view ? 0 : run.times;
    totals.flops +=
        static_cast<double>(run.times) * (run.cost->work.total_mma_ops() + run.cost->work.total_vector_ops());
    totals.hbm_bytes += run.cost->work.traffic().times(run.times);
    if (const Fused* fused = job.graph->op(run.task).fused.get()) {
      totals.kernels_saved += run.times * (std::ssize(fused->members) - 1);
      totals.bytes_saved += fused->bytes_saved.times(run.times);
      totals.loop_reorders += run.times * fused->reorders;
    }
  }
  return totals;
}

}  // namespace streamsim
