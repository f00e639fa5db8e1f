#include "scenario/simulate.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "engine/engine.h"
#include "frontends/dataflow/dataflow_search.h"
#include "frontends/graph/dataflow_operator.h"
#include "frontends/model/largest_batch.h"
#include "frontends/model/model_flops.h"
#include "frontends/model/transformer.h"
#include "frontends/replay/replay_search.h"
#include "schedule/search/jobs.h"
#include "schedule/search/search.h"

namespace streamsim {
namespace {

void run_on_every_rank(Outcome& outcome, const Cluster& cluster) {
  outcome.job = refolded(outcome.job, cluster, outcome.program, false);
  outcome.timeline = execute(outcome.job, outcome.program);
}

Throughput throughput_of(const ModelStep& step, const Cluster& cluster, const ModelFlops& flops, Time makespan) {
  const double step_time = seconds(std::max(makespan, Time{1}));
  return {static_cast<double>(step.workload.batch) * tokens_yielded(step.workload) / step_time,
          flops.seconds / (step_time * cluster.devices)};
}

std::string too_fast(double mfu) {
  return fmt::format(
      "MFU is {:.1f}%, so the step is faster than the devices' peak allows. Check the times, scales and speeds that "
      "the "
      "scenario gives in timing.operators, software and cluster.",
      100 * mfu);
}

TrainingFacts training_facts(const ModelStep& step, const Result& result, double flops,
                             const std::vector<MemoryUse>& memories) {
  constexpr double seconds_per_day = 86'400;
  TrainingFacts facts{.model_flops = flops, .stages = std::vector<MemoryUse>(step.parallel.pp)};
  for (const MemoryUse& memory : memories) {
    MemoryUse& stage = facts.stages[memory.rank / step.parallel.stage_ranks()];
    stage = fullest({stage, memory});
  }
  if (step.parallel.pp > 1) {
    facts.bubble = result.makespan();
    for (int rank = 0; rank < std::ssize(memories); ++rank)
      facts.bubble = std::min(facts.bubble, breakdown_on(result.outcome.job, result.outcome.timeline, rank).idle);
  }
  if (step.workload.token_budget)
    facts.days = *step.workload.token_budget / result.throughput->tokens_per_s / seconds_per_day;
  if (facts.days && result.price_per_hour) facts.price = *facts.days * 24 * *result.price_per_hour;
  return facts;
}

std::vector<Rewrite> allowed_rewrites_of(const Scenario& scenario) {
  if (scenario.schedule.policy != Policy::search || scenario.schedule.rewrites) return {};
  const auto* step = std::get_if<ModelStep>(&scenario.source);
  return scenario.schedule.overlap.value_or(step ? step->software.overlap : std::vector<Rewrite>{});
}

std::vector<std::string> warnings_of(const Scenario& scenario, const Job& job) {
  std::vector<std::string> warnings = job.graph->workload().warnings;
  std::ranges::copy(job.costs->warnings(), std::back_inserter(warnings));
  const ScheduleSpec& schedule = scenario.schedule;
  const auto is_pinned = [](const Operator* op) { return !op->stream.empty(); };
  if (schedule.policy == Policy::serial && !is_dataflow(scenario) && !is_replay(scenario) &&
      std::ranges::any_of(job.graph->operators(), is_pinned))
    warnings.emplace_back("The serial policy runs pinned operators on its one stream too.");
  if ((schedule.policy != Policy::search || schedule.rewrites) && schedule.overlap && !schedule.overlap->empty())
    warnings.emplace_back(
        "schedule.overlap has no effect here: only the search chooses among rewrites, and only where none are given.");
  return warnings;
}

Choice choose(const Scenario& scenario, int jobs, Result& result) {
  if (is_replay(scenario)) return choose_replay(scenario, jobs, result.replay.emplace());
  if (!is_dataflow(scenario)) return choose_schedule(scenario, result.allowed_rewrites, jobs);
  DataflowChoice found = choose_dataflow(scenario, jobs);
  result.lanes = std::move(found.use);
  result.warnings = std::move(found.warnings);
  return std::move(found.choice);
}

}  // namespace

Result simulate(const Scenario& scenario, const RunOptions& options) {
  if (is_serving(scenario))
    throw ScenarioError("workload.phase", "this command is for one step; use the phase prefill, decode or train");
  if (const std::optional<PricedPrograms> priced = price_programs(scenario, options.jobs)) {
    Result result = simulate(priced->scenario, options);
    std::ranges::copy(priced->warnings, std::back_inserter(result.warnings));
    return result;
  }
  const Cluster& cluster = scenario.cluster;
  Result result;
  result.allowed_rewrites = allowed_rewrites_of(scenario);
  Choice choice = choose(scenario, options.jobs, result);
  result.outcome = std::move(choice.best);
  result.candidates = std::move(choice.candidates);
  result.serial_makespan = choice.serial_makespan;
  result.lower_bound = choice.lower_bound;
  if (!options.fold) run_on_every_rank(result.outcome, cluster);

  const Job& job = result.outcome.job;
  const Timeline& timeline = result.outcome.timeline;
  result.breakdown = breakdown_on(job, timeline, timeline.last_rank);
  result.totals = totals_on(job, timeline, timeline.last_rank);
  if (result.lanes) result.totals.kernels = result.lanes->kernels;
  const RankProgram& last_part = result.outcome.program.parts[job.folding->ranks()[timeline.last_rank].part];
  result.syncs = result.replay ? device_syncs(result.outcome.program, last_part) : count_syncs(last_part);
  const std::vector<MemoryUse> memories = memory_of_each(job, timeline, memory_cap(scenario));
  result.memory = fullest(memories);
  result.critical_path = critical_path(job, timeline);
  if (cluster.device.price_per_hour) result.price_per_hour = *cluster.device.price_per_hour * cluster.devices;
  if (const auto* step = std::get_if<ModelStep>(&scenario.source)) {
    result.model = facts_of(step->model, step->precision.kv_cache);
    if (step->workload.scope == Scope::model) {
      const ModelFlops flops = model_flops(*step, cluster);
      result.throughput = throughput_of(*step, cluster, flops, timeline.makespan);
      if (result.throughput->mfu > 1) result.warnings.push_back(too_fast(result.throughput->mfu));
      if (is_training(scenario))
        result.training = training_facts(*step, result, flops.count, memories);
      else if (options.finds_largest_batch)
        result.largest_batch = largest_batch(scenario, result.allowed_rewrites, result.outcome, memories);
    }
  }
  std::ranges::copy(warnings_of(scenario, job), std::back_inserter(result.warnings));
  return result;
}

Verdict verify(const Scenario& scenario, const RunOptions& options) {
  if (const std::optional<PricedPrograms> priced = price_programs(scenario, options.jobs))
    return verify(priced->scenario, options);
  const bool needs_no_search = scenario.schedule.policy == Policy::program && !is_dataflow(scenario);
  try {
    const Outcome outcome =
        needs_no_search ? written_program(scenario, written_job(scenario)) : simulate(scenario, options).outcome;
    return verify(outcome.job, outcome.program);
  } catch (const UnsafeProgram& unsafe) {
    return unsafe.verdict;
  }
}

}  // namespace streamsim
