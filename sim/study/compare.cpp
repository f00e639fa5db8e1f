#include "study/compare.h"

namespace streamsim {

double Comparison::speedup() const {
  return multi.makespan() == Time{} ? 1 : share(single.makespan(), multi.makespan());
}

Comparison compare(const Scenario& scenario, const RunOptions& options) {
  Scenario single = scenario;
  single.schedule = {
      .policy = Policy::serial, .streams = scenario.schedule.streams, .sync_overhead = scenario.schedule.sync_overhead};
  Scenario multi = scenario;
  if (multi.schedule.policy == Policy::serial) multi.schedule.policy = Policy::search;
  if (multi.schedule.policy == Policy::search && !multi.schedule.overlap)
    multi.schedule.overlap.emplace(all_rewrites.begin(), all_rewrites.end());
  return {simulate(single, options), simulate(multi, options)};
}

}  // namespace streamsim
