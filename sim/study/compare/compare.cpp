#include "study/compare/compare.h"

#include <algorithm>
#include <cmath>

#include "engine/engine.h"
#include "engine/steady_state.h"
#include "frontends/ranges.h"
#include "schedule/search/jobs.h"

namespace streamsim {
namespace {

// Runs the chosen program again and again, with one uniform slowdown in place of the contention model.
std::optional<double> break_even_slowdown(const Scenario& scenario, const Outcome& multi, Time single) {
  const Job folded =
      multi.job.folding->is_guess() ? multi.job : refolded(multi.job, scenario.cluster, multi.program, true);
  const auto still_gains = [&](double slowdown) {
    return makespan_of(repriced(folded, {multi.rewrites.comm_sms, slowdown, multi.rewrites.backend}), multi.program) <
           single;
  };
  double low = 1;
  double high = largest_slowdown_tried;
  if (multi.timeline.makespan >= single || still_gains(high)) return {};
  while (high > low * 1.002) {
    const double middle = std::sqrt(low * high);
    (still_gains(middle) ? low : high) = middle;
  }
  return std::round(100 * high) / 100;
}

}  // namespace

Comparison compare(const Scenario& scenario, const RunOptions& options) {
  Scenario single = scenario;
  single.schedule.policy = Policy::serial;
  single.schedule.overlap.reset();
  single.schedule.rewrites.reset();
  Scenario multi = scenario;
  if (multi.schedule.policy == Policy::serial) multi.schedule.policy = Policy::search;
  const bool takes_rewrites = scenario.frontend->takes_rewrites();
  if (takes_rewrites && multi.schedule.policy == Policy::search && !multi.schedule.overlap && !multi.schedule.rewrites)
    multi.schedule.overlap.emplace(all_rewrites.begin(), all_rewrites.end());

  Comparison comparison{simulate(single, options), simulate(multi, options)};
  comparison.speedup_range = Range::around(comparison.speedup(), error_of_speedup(comparison.single, comparison.multi));
  if (!takes_rewrites) return comparison;
  const Time one_stream = comparison.single.makespan();
  try {
    comparison.break_even_slowdown = break_even_slowdown(scenario, comparison.multi.outcome, one_stream);
  } catch (const NoSteadyState&) {
    const Result whole = simulate(multi, {.jobs = options.jobs, .whole_timeline = true});
    comparison.break_even_slowdown = break_even_slowdown(scenario, whole.outcome, one_stream);
  }
  return comparison;
}

}  // namespace streamsim
