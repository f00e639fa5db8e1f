#include "frontends/ranges.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace streamsim {
namespace {

constexpr double usual_run_error = 0.06;  // a preset leaves out some of what its stack does
constexpr double host_error = 0.3;        // hosts differ, and nothing in a scenario says which this is
constexpr double overlap_error = 0.15;  // of the communication that runs beside compute: how much it costs that compute
constexpr double rewrite_error = 0.02;  // of a step whose kernels a rewrite has changed

double share_of_step(const Result& result, Time time) { return share(time, result.makespan()); }

// A replay has no timing model, and its host's time is recorded.
double host_error_of(const Result& result) { return result.outcome.job.timing ? host_error : 0; }

// Given times with no contention are plain arithmetic.
double contention_error(const Result& result, Time overlapped) {
  return result.outcome.job.rules.contention == Contention::shared ? overlap_error * share_of_step(result, overlapped)
                                                                   : 0;
}

// A profile that was fitted to runs states its own error, and that covers its host.
double profile_error(const Result& result) {
  const auto& timing = result.outcome.job.timing;
  if (timing && timing->run_error() > 0) return timing->run_error();
  return std::hypot(timing && timing->stack().runs_a_model ? usual_run_error : 0,
                    host_error_of(result) * share_of_step(result, result.breakdown.host_bound));
}

// The mean error of the operators in one role on the rank that ends last, weighted by their times.
double error_of_role(const Result& result, bool communicates) {
  const Outcome& outcome = result.outcome;
  double weighted = 0;
  double total = 0;
  for (const Run& run : runs_on(outcome.job, outcome.timeline, outcome.timeline.last_rank)) {
    if (outcome.job.graph->op(run.task).about().communicates() != communicates) continue;
    weighted += run.cost->error * run.cost->duration.times(run.times).real();
    total += run.cost->duration.times(run.times).real();
  }
  return total > 0 ? weighted / total : 0;
}

}  // namespace

double error_of(const Result& result) {
  const Job& job = result.outcome.job;
  const Period& period = result.outcome.timeline.period;
  std::map<Family, double> by_family;
  for (const PathStep& step : result.critical_path)
    by_family[job.graph->op(step.task).about().family] +=
        job.costs->of((*job.graph)[step.task], 0).error *
        share_of_step(result, period.in_whole(step.span.end) - period.in_whole(step.span.start));
  double error = std::hypot(profile_error(result), contention_error(result, result.breakdown.overlapped));
  for (const auto& [family, part] : by_family) error = std::hypot(error, part);
  return error;
}

double error_of_speedup(const Result& single, const Result& multi) {
  const auto change_in = [&](Time Breakdown::* part) {
    return share_of_step(multi, multi.breakdown.*part) - share_of_step(single, single.breakdown.*part);
  };
  // What there is to hide is the ratio of communication to compute, in which both estimates can err.
  const double hidden =
      std::hypot(error_of_role(multi, true), error_of_role(multi, false)) * change_in(&Breakdown::exposed_comm);
  // A replay's recorded durations hold the contention of the recorded schedule, and of no other.
  const Time overlapped = std::min(multi.breakdown.overlapped, single.breakdown.comm);
  const double shared =
      multi.outcome.job.timing ? contention_error(multi, overlapped) : overlap_error * share_of_step(multi, overlapped);
  // Other kernels than the first side's have other errors.
  const double kernels = error_of_role(multi, false);
  const bool is_rewritten =
      multi.outcome.rewrites != single.outcome.rewrites || multi.totals.kernels != single.totals.kernels;
  const double gain = std::abs(1 - share(multi.makespan(), std::max(single.makespan(), Time{1})));
  const double rewritten = kernels > 0 && is_rewritten ? std::max(rewrite_error, kernels * std::min(gain, 1.0)) : 0;
  return std::hypot(std::hypot(hidden, shared), host_error_of(multi) * change_in(&Breakdown::host_bound), rewritten);
}

}  // namespace streamsim
