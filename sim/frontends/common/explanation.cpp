#include "frontends/common/explanation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include "core/format.h"
#include "engine/engine.h"
#include "engine/steady_state.h"
#include "schedule/policies/policies.h"
#include "schedule/synchronise.h"

namespace streamsim {
namespace {

// The compute kernels of the rank that ends last, summed.
struct ComputeTime {
  Time alone;
  Time as_run;
};

ComputeTime compute_time(const Outcome& outcome) {
  ComputeTime time;
  for (const Run& run : runs_on(outcome.job, outcome.timeline, outcome.timeline.last_rank)) {
    if (outcome.job.graph->op(run.task).about().role != Role::compute) continue;
    time.alone += run.cost->duration.times(run.times);
    time.as_run += (run.span->end - run.span->start).times(run.times);
  }
  return time;
}

std::string listed(Words words) {
  if (words.size() < 2) return join(words);
  const std::string last = std::move(words.back());
  words.pop_back();
  return join(words) + " and " + last;
}

std::string cause_of_other_compute(const Comparison& comparison) {
  const Outcome& multi = comparison.multi.outcome;
  if (multi.rewrites.fused_norms && multi.rewrites.split_batch > 1)
    return "in compute, with the batch in parts and the norms in the all-reduces";
  if (multi.rewrites.fused_norms) return "for the norms that the all-reduces take over";
  if (multi.rewrites.applies(Rewrite::split_batch)) return "for computing the batch in smaller parts";
  if (multi.rewrites.applies(Rewrite::fused_collectives)) return "for matmuls that also carry a collective";
  if (multi.rewrites.applies(Rewrite::chunks)) return "for multiplying in smaller chunks";
  if (multi.last_rank() == comparison.single.last_rank()) return "in the kernels that the rewrites change";
  return fmt::format("because rank {}, with other work, now ends last", multi.last_rank());
}

// A faster transport or a fused kernel gains on one stream too, and that is not what a second stream buys.
std::string gain_without_streams(const Comparison& comparison) {
  const Result& multi = comparison.multi;
  if (multi.syncs.streams < 2 || (!multi.outcome.rewrites.backend && !multi.outcome.rewrites.fused_norms)) return "";
  const Problem problem(multi.outcome.job, {});
  Time serial;
  try {
    serial = makespan_of(problem.job, synchronise(problem.job, serial_schedule(problem)));
  } catch (const NoSteadyState&) {
    return "";  // a remark is not worth running every micro-batch
  }
  if (serial >= comparison.single.makespan()) return "";
  return fmt::format(" The same kernels save {} on one stream, so the second stream itself buys {:.2f}x.",
                     about(comparison.single.makespan() - serial, comparison), share(serial, multi.makespan()));
}

// Those that fit and were not chosen, the fastest first.
std::vector<Candidate> losers_of(const Result& multi) {
  std::vector<Candidate> losers = multi.candidates;
  std::erase_if(losers, [](const Candidate& candidate) { return candidate.chosen || !candidate.fits; });
  std::ranges::stable_sort(losers, {}, &Candidate::makespan);
  return losers;
}

std::string loss_of(const Candidate& loser, const Result& multi) {
  return fmt::format("'{}', takes {} longer.", loser.name, to_text(loser.makespan - multi.makespan()));
}

Words reasons_for_no_gain(const Result& multi, const Words& hints) {
  Words sentences;
  if (multi.breakdown.comm.count == 0)
    sentences.emplace_back("There is no communication to hide.");
  else if (multi.lower_bound >= multi.makespan().scaled(0.999))
    sentences.emplace_back("As the graph is written, its dependencies leave nothing to run beside its communication.");
  const std::vector<Candidate> losers = losers_of(multi);
  if (!losers.empty() && losers.front().makespan > multi.makespan())
    sentences.push_back("The next best, " + loss_of(losers.front(), multi));
  sentences.insert(sentences.end(), hints.begin(), hints.end());
  return sentences;
}

}  // namespace

std::string about(Time time, const Comparison& comparison) {
  if (comparison.speedup_range.high <= comparison.speedup_range.low || time == Time{}) return to_text(time);
  const double step = std::pow(10, std::floor(std::log10(time.real())) - 1);
  return to_text(Time{checked_round(std::round(time.real() / step) * step)});
}

// A makespan is compute, exposed communication and idle time, so these terms add up to the difference.
std::string account_of_difference(const Comparison& comparison) {
  const Breakdown& before = comparison.single.breakdown;
  const Breakdown& after = comparison.multi.breakdown;
  const ComputeTime single = compute_time(comparison.single.outcome);
  const ComputeTime multi = compute_time(comparison.multi.outcome);
  const Time negligible = comparison.single.makespan().scaled(1e-4);
  Words savings;
  Words costs;
  const auto weigh = [&](Time growth, std::string_view as_saving, std::string_view as_cost) {
    const Time saving = Time{} - growth;
    if (saving > negligible) savings.push_back(fmt::format("{} {}", about(saving, comparison), as_saving));
    if (growth > negligible) costs.push_back(fmt::format("{} {}", about(growth, comparison), as_cost));
  };
  weigh(after.exposed_comm - before.exposed_comm,
        fmt::format("by hiding{} communication ({} of what was exposed)",
                    comparison.multi.outcome.rewrites.backend ? " and speeding up" : "",
                    percent(1 - share(after.exposed_comm, before.exposed_comm))),
        "in more exposed communication");
  weigh((after.compute - multi.as_run) - (before.compute - single.as_run), "by running compute kernels side by side",
        "in compute kernels that no longer run side by side");
  const std::string cause = cause_of_other_compute(comparison);
  weigh(multi.alone - single.alone, cause, cause);
  weigh((multi.as_run - multi.alone) - (single.as_run - single.alone), "in less contention",
        "for compute slowed by sharing the device");
  const Time host = after.host_bound - before.host_bound;
  weigh(host, "in waiting less for the host", "in waiting for the host's launches");
  weigh(after.idle - before.idle - host, "in less idle time", "in more idle time");

  Words clauses;
  if (!savings.empty()) clauses.push_back("saves " + listed(savings));
  if (!costs.empty()) clauses.push_back("pays " + listed(costs));
  return clauses.empty() ? "It takes as long as one stream." : fmt::format("It {}.", join(clauses, ", and "));
}

Words reasons_against(const std::vector<Rewrite>& rewrites, const Result& multi) {
  const std::vector<Candidate> losers = losers_of(multi);
  Words sentences;
  for (const Rewrite rewrite : rewrites) {
    const auto best =
        std::ranges::find_if(losers, [&](const Candidate& each) { return each.rewrites.applies(rewrite); });
    if (best == losers.end())
      sentences.push_back(fmt::format("{} does not apply to this workload.", name_of(rewrite)));
    else if (best != losers.begin())
      sentences.push_back(
          fmt::format("{} costs more than it hides: its best, {}", name_of(rewrite), loss_of(*best, multi)));
  }
  return sentences;
}

std::string explain(const ScheduleSpec& schedule, const Comparison& comparison, const Words& hints) {
  const Result& multi = comparison.multi;
  if (schedule.policy != Policy::search && schedule.policy != Policy::serial)
    return fmt::format("The scenario asks for '{}'. {}{}", multi.outcome.name(), account_of_difference(comparison),
                       gain_without_streams(comparison));
  if (multi.makespan() < comparison.single.makespan())
    return fmt::format("The search chose '{}'. {}{}", multi.outcome.name(), account_of_difference(comparison),
                       gain_without_streams(comparison));
  if (multi.makespan() > comparison.single.makespan())
    return fmt::format(
        "The pins, the given rewrites or the memory rule out the plain stream, and the search chose '{}'. {}",
        multi.outcome.name(), account_of_difference(comparison));
  return "The search found nothing faster than one stream. " + join(reasons_for_no_gain(multi, hints), " ");
}

}  // namespace streamsim
