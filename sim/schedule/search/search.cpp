#include "schedule/search/search.h"

#include <fmt/core.h>

#include <algorithm>

#include <numeric>
#include "core/error.h"
#include "core/parallel.h"
#include "engine/analysis/breakdown.h"
#include "engine/analysis/memory.h"
#include "engine/engine.h"
#include "engine/steady_state.h"
#include "schedule/lower_bound.h"
#include "schedule/policies/list_scheduler.h"
#include "schedule/policies/policies.h"
#include "schedule/search/jobs.h"
#include "schedule/search/leaderboard.h"
#include "schedule/search/refine.h"
#include "schedule/search/variants.h"
#include "schedule/synchronise.h"
#include "schedule/verify/verify.h"
#include "schedule/written_program.h"

namespace streamsim {
namespace {

bool is_unbeatable(const Trial& trial, Time bound) { return trial.outcome.timeline.makespan <= bound && trial.fits(); }

Schedule frugal_on_one_stream(const Problem& problem) {
  Schedule schedule = serial_schedule(problem);
  schedule.order = frugal_order(problem.graph());
  return schedule;
}

// Returns run(problem), with more and more micro-batches until their timeline repeats.
template <class Attempt>
std::invoke_result_t<Attempt, const Problem&> until_steady(const Setup& setup, const SearchSpace& space,
                                                           const Problem& problem, const Rewrites& rewrites,
                                                           const Attempt& run) {
  std::optional<SearchSpace> longer;
  std::optional<Problem> rebuilt;
  while (true) {
    try {
      return run(rebuilt ? *rebuilt : problem);
    } catch (const NoSteadyState& unsettled) {
      longer = (longer ? *longer : space).longer(unsettled.period);
      rebuilt.reset();
      std::optional<Job> job = make_job(setup, *longer, rewrites);
      if (!job) throw ScenarioError("workload.batch", "with its rewrites, the step passes the limit on operators");
      rebuilt.emplace(std::move(*job), setup.schedule.streams);
    }
  }
}

Trial try_policy(const Setup& setup, const SearchSpace& space, const Problem& problem, const Rewrites& rewrites,
                 Policy policy) {
  return until_steady(setup, space, problem, rewrites, [&](const Problem& built) {
    return try_schedule(built.job, rewrites, policy, schedule_by(policy, built, false), setup.memory_cap());
  });
}

Time bound_for(const Setup& setup, const Problem& written, const Outcome& outcome, bool within_pools) {
  const std::vector<std::int64_t> times = times_run(outcome.job, outcome.timeline);
  if (outcome.job.costs == written.job.costs) return lower_bound(written, within_pools, times);
  return lower_bound(Problem(outcome.job, setup.schedule.streams), within_pools, times);
}

// The rewritings that apply the same kinds of rewrite. What one family tries does not depend on which others are
// allowed, so allowing more cannot lose.
struct RewriteFamily {
  std::vector<std::pair<Rewrites, Job>> members;
  Leaderboard board;
};

class Search {
 public:
  Search(const Setup& setup, const SearchSpace& space, const Problem& written, int jobs)
      : setup_(setup),
        spec_(setup.schedule),
        space_(space),
        written_(written),
        jobs_(jobs),
        memory_cap_(setup.memory_cap()) {}

  Choice run(Trial serial) {
    Leaderboard board = ranked_from(std::move(serial));
    const Time bound = bound_of(board.best().outcome);
    return std::move(board).finish(bound);
  }

 private:
  Leaderboard ranked_from(Trial serial) {
    may_fit_ = serial.fits() || has_fixed_order() || fits_without_activations(serial.outcome);
    Leaderboard board;
    // A comparison always names its rewrites, and wants the losers too.
    const bool is_plain =
        is_layered() && space_.allowed.empty() && !spec_.overlap && !spec_.rewrites && !written_.has_pins;
    if (is_plain && is_unbeatable(serial, bound_of(serial.outcome))) {
      board.enter(std::move(serial));
      return board;
    }
    std::optional<Trial> quicker = with_less_effort(serial);
    std::vector<RewriteFamily> families = try_rewritings(std::move(serial));
    if (!has_fixed_order()) reorder(families);
    for (RewriteFamily& family : families) board.absorb(std::move(family.board));
    if (quicker && quicker->beats(board.best())) board.enter(std::move(*quicker), " with less effort");
    return board;
  }

  // A longer annealing takes another path, which may end worse. Layers are quick to order, so they try both only at the
  // highest effort.
  std::optional<Trial> with_less_effort(const Trial& serial) const {
    if (has_fixed_order() || spec_.effort <= (is_layered() ? Effort::normal : Effort::quick)) return {};
    Setup quicker = setup_;
    quicker.schedule.effort = spec_.effort == Effort::thorough ? Effort::normal : Effort::quick;
    return Search(quicker, space_, written_, jobs_).ranked_from(serial).best();
  }

  std::vector<RewriteFamily> try_rewritings(Trial serial) const {
    // The budget goes by the whole step, so that the choice does not depend on how much of it was built.
    const std::vector<std::int64_t> times = times_run(serial.outcome.job, serial.outcome.timeline);
    const std::int64_t tasks =
        times.empty() ? serial.outcome.job.graph->size() : std::reduce(times.begin(), times.end());
    const std::vector<Variant> variants = space_.variants(spec_, space_.allowed, budget() / tasks);
    std::vector<RewriteFamily> rewritings(variants.size());
    std::vector<std::vector<RewriteFamily>> on_other_backends(variants.size());
    if (!written_.has_pins) rewritings.front().board.enter(std::move(serial));
    parallel_for(variants.size(), jobs_, [&](std::size_t i) {
      std::optional<Problem> rewritten;
      if (i > 0) {
        if (would_lose_an_override(variants[i].rewrites)) return;
        std::optional<Job> job = make_job(setup_, space_, variants[i].rewrites);
        if (!job) return;
        rewritten.emplace(std::move(*job), spec_.streams);
      }
      const Problem& problem = rewritten ? *rewritten : written_;
      rewritings[i].board.absorb(try_policies(problem, variants[i]));
      if (!has_fixed_order()) rewritings[i].members.emplace_back(variants[i].rewrites, problem.job);
      if (variants[i].tries_transports && std::ranges::count(space_.allowed, Rewrite::backend) > 0)
        on_other_backends[i] =
            try_backends(problem.job, variants[i].rewrites, rewritings[i].board.best().outcome.policy);
    });
    for (std::vector<RewriteFamily>& more : on_other_backends) std::ranges::move(more, std::back_inserter(rewritings));

    std::vector<RewriteFamily> families;
    for (RewriteFamily& rewriting : rewritings) {
      if (rewriting.board.empty()) continue;
      const auto is_alike = [&](const RewriteFamily& family) {
        return std::ranges::all_of(all_rewrites, [&](Rewrite kind) {
          return family.board.best().outcome.rewrites.applies(kind) ==
                 rewriting.board.best().outcome.rewrites.applies(kind);
        });
      };
      const auto alike = std::ranges::find_if(families, is_alike);
      RewriteFamily& family = alike == families.end() ? families.emplace_back() : *alike;
      std::ranges::move(rewriting.members, std::back_inserter(family.members));
      family.board.absorb(std::move(rewriting.board));
    }
    return families;
  }

  // A fused kernel is priced anew, so what the scenario says of its parts would go, and look like a gain.
  bool would_lose_an_override(const Rewrites& rewrites) const {
    return std::ranges::any_of(written_.graph().operators(), [&](const Operator* op) {
      const Family family = op->about().family;
      const bool is_joined =
          (rewrites.fused_collectives && (family == Family::matmul || family == Family::collective)) ||
          (rewrites.fused_norms &&
           (op->kind == OpKind::add || op->kind == OpKind::rms_norm || op->kind == OpKind::layer_norm));
      return is_joined && space_.timing->is_timed_apart(*op);
    });
  }

  // Only the costs change, so the graph is not built again, and the policy that suited it is kept.
  std::vector<RewriteFamily> try_backends(const Job& job, Rewrites rewrites, Policy policy) const {
    std::vector<RewriteFamily> tried;
    for (const Backend backend : backends_to_try(job, rewrites)) {
      rewrites.backend = backend;
      const Problem problem(repriced(job, cost_options(rewrites)), spec_.streams);
      tried.emplace_back().board.enter(try_policy(setup_, space_, problem, rewrites, policy));
    }
    return tried;
  }

  // The leader goes first, as a family whose bound is behind it needs no annealing.
  void reorder(std::vector<RewriteFamily>& families) {
    std::vector<Leaderboard*> ranking;
    for (RewriteFamily& family : families) {
      if (may_fit_ && !family.board.best().fits()) seek_fit(family);
      ranking.push_back(&family.board);
    }
    std::ranges::stable_sort(ranking,
                             [](const Leaderboard* a, const Leaderboard* b) { return a->best().beats(b->best()); });
    const Leaderboard* leader = ranking.front();
    for (Leaderboard* board : ranking) {
      const Time bound = bound_of(board->best().outcome);
      const bool is_behind = leader->best().outcome.timeline.makespan < bound && (leader->best().fits() || !may_fit_);
      if (!is_behind) shorten(*board, bound);
      if (board->best().beats(leader->best())) leader = board;
    }
  }

  // Layers leave no leaner order to be found, so only a free graph is annealed for memory.
  void seek_fit(RewriteFamily& family) {
    Leaderboard& board = family.board;
    for (const auto& [rewrites, job] : family.members) {
      const Problem problem(job, spec_.streams);
      board.enter(try_schedule(job, rewrites, Policy::search, schedule_in_order(problem, frugal_order(*job.graph)),
                               memory_cap_));
      if (problem.has_pins) continue;
      board.enter(try_schedule(job, rewrites, Policy::search, frugal_on_one_stream(problem), memory_cap_));
      if (job.graph != written_.job.graph)
        board.enter(try_schedule(job, rewrites, Policy::serial, serial_schedule(problem), memory_cap_));
    }
    if (board.best().fits() || is_layered()) return;
    const Trial& nearest = board.nearest_to_fitting();
    board.enter(refine(Problem(nearest.outcome.job, spec_.streams), nearest,
                       {budget(), spec_.seed, jobs_, bound_of(nearest.outcome), memory_cap_}));
  }

  // At the bound, only a free graph is worth searching for fewer events.
  void shorten(Leaderboard& board, Time bound) const {
    const Trial& leader = board.best();
    const bool is_optimal = leader.outcome.timeline.makespan <= bound;
    if (is_optimal && (leader.syncs == 0 || is_layered())) return;
    const Refinement settings{budget(), spec_.seed, jobs_, bound, leader.fits() ? memory_cap_ : no_cap};
    board.enter(refined(Problem(leader.outcome.job, spec_.streams), leader, settings));
    if (!is_optimal && spec_.streams && spec_.streams->compute + spec_.streams->comm > 2)
      try_fewer_streams(board, settings);
  }

  // Where nothing fits, the annealing has no cap and goes by time alone.
  Trial refined(const Problem& problem, Trial start, const Refinement& settings) const {
    if (settings.memory_cap == memory_cap_) return refine(problem, start, settings);
    start.excess = {};
    Trial found = refine(problem, start, settings);
    found.excess = excess_memory(found.outcome, memory_cap_);
    return found;
  }

  Time bound_of(const Outcome& outcome) {
    const auto known = std::ranges::find(bounds_, outcome.rewrites, &std::pair<Rewrites, Time>::first);
    if (known != bounds_.end()) return known->second;
    return bounds_.emplace_back(outcome.rewrites, bound_for(setup_, written_, outcome, true)).second;
  }

  bool is_layered() const { return space_.order != SearchSpace::Order::free; }
  bool has_fixed_order() const { return space_.order == SearchSpace::Order::fixed; }

  // In tasks placed. Layers leave few orders to choose from, so they get less.
  std::int64_t budget() const {
    constexpr std::array<std::int64_t, 3> placements{2'000'000, 8'000'000, 150'000'000};
    constexpr std::array<std::int64_t, 3> for_layers{80'000, 480'000, 8'000'000};
    return (is_layered() ? for_layers : placements).at(static_cast<std::size_t>(spec_.effort));
  }

  bool fits_without_activations(const Outcome& outcome) const {
    return std::ranges::all_of(memory_of_each(outcome.job, outcome.timeline, memory_cap_), [](const MemoryUse& memory) {
      return memory.peak() - memory.activations <= memory.capacity;
    });
  }

  Leaderboard try_policies(const Problem& problem, const Variant& variant) const {
    const Rewrites& rewrites = variant.rewrites;
    Leaderboard board;
    std::vector policies{Policy::roles, Policy::heft};
    if (!is_layered() || spec_.effort == Effort::thorough)
      policies.insert(policies.end(), {Policy::wavefront, Policy::asap});
    if (has_fixed_order()) policies.resize(1);
    // Fused kernels need no second stream, whose events would only cost time.
    if ((rewrites.fused_norms || rewrites.fused_collectives) && rewrites.split_batch == 1 && !problem.has_pins)
      policies.push_back(Policy::serial);
    for (const Policy policy : policies) board.enter(try_policy(setup_, space_, problem, rewrites, policy));
    if (!variant.tries_transports || spec_.rewrites || (rewrites == Rewrites{} && !loses_sms(board.best().outcome)))
      return board;
    const Policy policy = board.best().outcome.policy;
    for (const int sms : comm_sms_to_try(*space_.timing, spec_.effort)) {
      Rewrites thinner = rewrites;
      thinner.comm_sms = sms;
      const Problem slower(repriced(problem.job, cost_options(thinner)), spec_.streams);
      board.enter(try_policy(setup_, space_, slower, thinner, policy));
    }
    return board;
  }

  // A plan takes any free stream, though sync overhead or contention can make that a loss.
  void try_fewer_streams(Leaderboard& board, Refinement settings) const {
    settings.placements /= 4;
    const Job job = board.best().outcome.job;
    const Rewrites rewrites = board.best().outcome.rewrites;
    if (job.rules.sync_overhead == Time{} && job.rules.contention == Contention::none) return;
    std::vector<StreamCaps> fewer{{1, 1}};
    if (spec_.streams->compute > 1 && spec_.streams->comm > 1)
      fewer.insert(fewer.end(), {{1, spec_.streams->comm}, {spec_.streams->compute, 1}});
    for (const StreamCaps& caps : fewer) {
      const Problem problem(job, caps);
      const Trial start = try_schedule(job, rewrites, Policy::heft, heft_schedule(problem), memory_cap_);
      board.enter(refined(problem, start, settings), fmt::format(" on {} + {} streams", caps.compute, caps.comm));
    }
  }

  // Whether compute ever runs beside a transfer that holds SMs.
  static bool loses_sms(const Outcome& outcome) {
    const int rank = outcome.timeline.last_rank;
    const auto holds_sms = [](const Run& run) { return run.cost->demand.held_sms > 0; };
    return std::ranges::any_of(runs_on(outcome.job, outcome.timeline, rank), holds_sms) &&
           breakdown_on(outcome.job, outcome.timeline, rank).overlapped > Time{};
  }

  const Setup& setup_;
  const ScheduleSpec& spec_;
  const SearchSpace& space_;
  const Problem& written_;
  int jobs_;
  Bytes memory_cap_;
  bool may_fit_ = true;  // false where what no order can free is too much
  std::vector<std::pair<Rewrites, Time>> bounds_;
};

bool opens_streams(const ScheduleSpec& spec) {
  return !spec.streams && (spec.policy == Policy::wavefront || spec.policy == Policy::asap);
}

// The one schedule of a policy other than the search.
Trial try_own_policy(const Setup& setup, const Problem& problem, Bytes cap) {
  const ScheduleSpec& spec = setup.schedule;
  if (spec.policy == Policy::program) return try_program(written_program(setup, problem.job), cap);
  return try_schedule(problem.job, spec.rewrites.value_or(Rewrites{}), spec.policy,
                      schedule_by(spec.policy, problem, opens_streams(spec)), cap);
}

Choice without_search(const Setup& setup, const SearchSpace& space, const Problem& written, Trial serial) {
  const ScheduleSpec& spec = setup.schedule;
  Leaderboard board;
  const auto own = [&](const Problem& built) { return try_own_policy(setup, built, setup.memory_cap()); };
  board.enter(spec.policy == Policy::serial
                  ? std::move(serial)
                  : until_steady(setup, space, written, spec.rewrites.value_or(Rewrites{}), own));
  const Time bound =
      bound_for(setup, written, board.best().outcome, !opens_streams(spec) && spec.policy != Policy::program);
  return std::move(board).finish(bound);
}

}  // namespace

Outcome written_program(const Setup& setup, const Job& job) {
  Program program = resolve_program(setup.schedule.program, *job.graph, setup.cluster.devices);
  return {setup.schedule.rewrites.value_or(Rewrites{}), Policy::program, refolded(job, setup.cluster, program, true),
          std::move(program)};
}

std::vector<Outcome> leanest_outcomes(const Setup& setup, const Job& job) {
  const Problem problem(job, setup.schedule.streams);
  std::vector<Outcome> outcomes;
  if (setup.schedule.policy != Policy::search) {
    outcomes.push_back(try_own_policy(setup, problem, no_cap).outcome);
    return outcomes;
  }
  for (const Schedule& schedule : {serial_schedule(problem), frugal_on_one_stream(problem)}) {
    Outcome& outcome = outcomes.emplace_back(Outcome{.job = job, .program = synchronise(job, schedule)});
    outcome.timeline = execute_and_refold(outcome.job, outcome.program);
  }
  return outcomes;
}

Choice choose_schedule(const Setup& setup, const SearchSpace& space, int jobs) {
  const ScheduleSpec& spec = setup.schedule;
  const Rewrites rewrites = spec.rewrites.value_or(Rewrites{});
  const Problem written(written_job(setup, space), spec.streams);
  Trial serial = try_policy(setup, space, written, rewrites, Policy::serial);
  Time serial_makespan = serial.outcome.timeline.makespan;
  if (rewrites != Rewrites{}) {
    const Problem plain(*make_job(setup, space, {}), spec.streams);
    serial_makespan = until_steady(setup, space, plain, {}, [](const Problem& built) {
      return makespan_of(built.job, synchronise(built.job, serial_schedule(built)));
    });
  }

  Choice choice = spec.policy == Policy::search ? Search(setup, space, written, jobs).run(std::move(serial))
                                                : without_search(setup, space, written, std::move(serial));
  choice.serial_makespan = serial_makespan;
  return choice;
}

}  // namespace streamsim
