#include "search/search.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/parallel.h"
#include "engine/breakdown.h"
#include "engine/engine.h"
#include "engine/memory.h"
#include "schedule/list_scheduler.h"
#include "schedule/lower_bound.h"
#include "schedule/policies.h"
#include "schedule/synchronise.h"
#include "schedule/verify.h"
#include "schedule/written_program.h"
#include "search/contest.h"
#include "search/jobs.h"
#include "search/refine.h"
#include "search/variants.h"

namespace streamsim {
namespace {

bool is_unbeatable(const Trial& trial, Time bound) {
  return trial.outcome.timeline.makespan <= bound && trial.excess == Bytes{};
}

class Search {
 public:
  Search(const Scenario& scenario, int jobs) : scenario_(scenario), spec_(scenario.schedule), jobs_(jobs) {}

  Choice run(const Problem& written, Trial serial, const std::vector<Rewrite>& allowed) {
    set_memory_cap(serial);
    const Rewrites as_written = spec_.rewrites.value_or(Rewrites{});
    const std::vector<Rewrites> variants = affordable_variants(written, allowed);
    Contest contest;
    if (!written.has_pins) contest.enter(std::move(serial));
    // A comparison always names its rewrites, and wants the losers too.
    const bool is_plain = is_model() && allowed.empty() && !spec_.overlap && !spec_.rewrites && !written.has_pins;
    const std::optional<Time> plain_bound = is_plain ? std::optional(lower_bound(written, true)) : std::nullopt;
    if (plain_bound && is_unbeatable(contest.best(), *plain_bound)) return std::move(contest).finish(*plain_bound);

    contest.absorb(try_policies(written, as_written));
    std::vector<Contest> heats(variants.size());
    parallel_for(variants.size(), jobs_, [&](std::size_t i) {
      if (std::optional<Job> job = make_job(scenario_, variants[i]))
        heats[i] = try_policies(Problem(std::move(*job), spec_.streams), variants[i]);
    });
    for (Contest& heat : heats) contest.absorb(std::move(heat));

    const bool may_reorder = !is_training(scenario_);  // its pipeline schedule sets the order
    if (may_reorder && contest.best().excess > Bytes{}) contest.absorb(try_frugal_order(written, as_written));
    std::optional<Problem> rewritten;
    if (contest.best().outcome.rewrites != as_written) rewritten.emplace(contest.best().outcome.job, spec_.streams);
    const Problem& problem = rewritten ? *rewritten : written;
    const Time bound = plain_bound && !rewritten ? *plain_bound : lower_bound(problem, true);
    if (may_reorder) improve_leader(contest, problem, bound);
    return std::move(contest).finish(bound);
  }

 private:
  // Each trial of a training step runs all its micro-batches, so a long one gets fewer.
  std::vector<Rewrites> affordable_variants(const Problem& written, const std::vector<Rewrite>& allowed) {
    if (!is_training(scenario_)) return variants_to_try(allowed, spec_.effort);
    std::vector<Rewrites> variants = training_variants(std::get<ModelStep>(scenario_.source).parallel, allowed);
    const auto affordable = static_cast<std::size_t>(std::max<std::int64_t>(1, budget() / written.size() - 2));
    tries_fewer_sms_ = affordable >= 3 * variants.size() + 3;
    variants.resize(std::min(variants.size(), affordable));
    return variants;
  }

  // At the bound, only a hand-written graph is worth searching for fewer events.
  void improve_leader(Contest& contest, const Problem& problem, Time bound) const {
    const Trial& leader = contest.best();
    const bool is_optimal = is_unbeatable(leader, bound);
    if (is_optimal && (leader.syncs == 0 || is_model())) return;
    contest.enter(refine(problem, leader, {budget(), spec_.seed, jobs_, bound, memory_cap_}));
    if (!is_optimal && spec_.streams && spec_.streams->compute + spec_.streams->comm > 2)
      try_fewer_streams(contest, bound);
  }
  bool is_model() const { return std::holds_alternative<ModelStep>(scenario_.source); }

  // A model's layers leave few orders to choose from, and its answer is wanted at once.
  std::int64_t budget() const {
    constexpr std::array<std::int64_t, 3> placements{2'000'000, 12'000'000, 200'000'000};
    return placements.at(static_cast<std::size_t>(spec_.effort)) / (is_model() ? 25 : 1);
  }

  // Where what no order can free is too much, no schedule can help, and the search goes by time alone.
  void set_memory_cap(const Trial& serial) {
    memory_cap_ = memory_cap(scenario_);
    if (serial.excess == Bytes{}) return;
    const MemoryUse memory = fullest(memory_of_each(serial.outcome.job, serial.outcome.timeline, memory_cap_));
    const Bytes movable = is_training(scenario_) ? Bytes{} : memory.activations;
    if (memory.peak() - movable > memory_cap_) memory_cap_ = {std::numeric_limits<std::int64_t>::max()};
  }

  Contest try_policies(const Problem& problem, const Rewrites& rewrites) const {
    Contest heat;
    std::vector policies{Policy::roles, Policy::heft};
    if (!is_model() || spec_.effort == Effort::thorough)
      policies.insert(policies.end(), {Policy::wavefront, Policy::asap});
    if (is_training(scenario_)) policies.resize(1);
    for (const Policy policy : policies)
      heat.enter(try_schedule(problem.job, rewrites, policy, schedule_by(policy, problem, false), memory_cap_));
    if (!tries_fewer_sms_ || spec_.rewrites || (rewrites == Rewrites{} && !loses_sms(heat.best().outcome))) return heat;
    const Policy policy = heat.best().outcome.policy;
    for (const int sms : comm_sms_to_try(scenario_)) {
      Rewrites thinner = rewrites;
      thinner.comm_sms = sms;
      const Problem slower(repriced(problem.job, scenario_, {sms}), spec_.streams);
      heat.enter(try_schedule(slower.job, thinner, policy, schedule_by(policy, slower, false), memory_cap_));
    }
    return heat;
  }

  Contest try_frugal_order(const Problem& problem, const Rewrites& rewrites) const {
    Contest heat;
    Schedule schedule = schedule_in_order(problem, frugal_order(problem.graph()));
    heat.enter(try_schedule(problem.job, rewrites, Policy::search, schedule, memory_cap_));
    std::ranges::fill(schedule.stream_of, 0);
    if (!problem.has_pins) heat.enter(try_schedule(problem.job, rewrites, Policy::search, schedule, memory_cap_));
    return heat;
  }

  // A plan takes any free stream, though sync overhead or contention can make that a loss.
  void try_fewer_streams(Contest& contest, Time bound) const {
    const Job job = contest.best().outcome.job;
    const Rewrites rewrites = contest.best().outcome.rewrites;
    if (job.rules.sync_overhead == Time{} && job.rules.contention == Contention::none) return;
    std::vector<StreamCaps> fewer{{1, 1}};
    if (spec_.streams->compute > 1 && spec_.streams->comm > 1)
      fewer.insert(fewer.end(), {{1, spec_.streams->comm}, {spec_.streams->compute, 1}});
    for (const StreamCaps& caps : fewer) {
      const Problem problem(job, caps);
      const Trial start = try_schedule(job, rewrites, Policy::heft, heft_schedule(problem), memory_cap_);
      contest.enter(refine(problem, start, {budget() / 4, spec_.seed, jobs_, bound, memory_cap_}),
                    fmt::format(" on {} + {} streams", caps.compute, caps.comm));
    }
  }

  // Whether compute ever runs beside a transfer that holds SMs.
  static bool loses_sms(const Outcome& outcome) {
    const int rank = outcome.timeline.last_rank;
    const auto holds_sms = [](const Run& run) { return run.cost->demand.held_sms > 0; };
    return std::ranges::any_of(runs_on(outcome.job, outcome.timeline, rank), holds_sms) &&
           breakdown_on(outcome.job, outcome.timeline, rank).overlapped > Time{};
  }

  const Scenario& scenario_;
  const ScheduleSpec& spec_;
  int jobs_;
  Bytes memory_cap_;
  bool tries_fewer_sms_ = true;
};

// The one schedule of a policy other than the search.
Choice without_search(const Scenario& scenario, const Problem& written, Trial serial) {
  const ScheduleSpec& spec = scenario.schedule;
  const bool opens_streams = !spec.streams && (spec.policy == Policy::wavefront || spec.policy == Policy::asap);
  Contest contest;
  if (spec.policy == Policy::serial) {
    contest.enter(std::move(serial));
  } else if (spec.policy == Policy::program) {
    contest.enter(try_program(written_program(scenario, written.job), memory_cap(scenario)));
  } else {
    contest.enter(try_schedule(written.job, serial.outcome.rewrites, spec.policy,
                               schedule_by(spec.policy, written, opens_streams), memory_cap(scenario)));
  }
  return std::move(contest).finish(lower_bound(written, !opens_streams && spec.policy != Policy::program));
}

}  // namespace

Bytes memory_cap(const Scenario& scenario) {
  return std::min(scenario.cluster.device.capacity,
                  scenario.schedule.memory_cap.value_or(scenario.cluster.device.capacity));
}

Outcome written_program(const Scenario& scenario, const Job& job) {
  Program program = resolve_program(scenario.schedule.program, *job.graph, scenario.cluster.devices);
  return {scenario.schedule.rewrites.value_or(Rewrites{}), Policy::program,
          refolded(job, scenario.cluster, program, true), std::move(program)};
}

Choice choose_schedule(const Scenario& scenario, const std::vector<Rewrite>& allowed, int jobs) {
  const ScheduleSpec& spec = scenario.schedule;
  const Rewrites rewrites = spec.rewrites.value_or(Rewrites{});
  const Problem written(written_job(scenario), spec.streams);
  Trial serial = try_schedule(written.job, rewrites, Policy::serial, serial_schedule(written), memory_cap(scenario));
  Time serial_makespan = serial.outcome.timeline.makespan;
  if (rewrites != Rewrites{}) {
    const Problem plain(*make_job(scenario, {}), spec.streams);
    serial_makespan = execute(plain.job, synchronise(plain.job, serial_schedule(plain))).makespan;
  }

  Choice choice = spec.policy == Policy::search ? Search(scenario, jobs).run(written, std::move(serial), allowed)
                                                : without_search(scenario, written, std::move(serial));
  choice.serial_makespan = serial_makespan;
  return choice;
}

}  // namespace streamsim
