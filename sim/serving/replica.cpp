#include "serving/replica.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "frontends/model/transformer.h"

namespace streamsim {
namespace {

// CUDA graphs are captured for 1, 2 and 4 sequences, then multiples of 8, and of 16 from 256.
std::int64_t padded(std::int64_t sequences) {
  if (sequences <= 4) return sequences == 3 ? 4 : sequences;
  const std::int64_t multiple = sequences <= 256 ? 8 : 16;
  return ceil_div(sequences, multiple) * multiple;
}

}  // namespace

Replica::Replica(const SchedulerRules& rules, StepTimes& times, Log log)
    : rules_(&rules),
      times_(&times),
      log_(log),
      yield_(tokens_yielded(times.simulator().step().workload)),
      batches_(rules.stages),
      stages_free_(rules.stages),
      stages_busy_(rules.stages) {
  for (int rank = 0; rank < times.simulator().step().parallel.dp; ++rank) ranks_.emplace_back(rules, *log.output);
}

std::int64_t Replica::gain_of(const Batch& batch, std::int64_t steps) const {
  return static_cast<std::int64_t>(batch.spare_tokens + static_cast<double>(steps) * yield_);
}

// The ranks wait for each other in every layer, so a step is as large as the largest of their parts.
std::optional<RankStep> Replica::plan(std::size_t batch, Time now, Time known_by) {
  StepRun& run = batches_[batch].run;
  RankStep step;
  StepShape& shape = step.shape;
  StepRun planned{.start = now};
  for (Scheduler& rank : ranks_) {
    const RankStep own = rank.plan(batch, now, known_by, gain_of(batches_[batch], 1));
    shape = {std::max(shape.decodes, own.shape.decodes),
             std::max(shape.decode_keys, own.shape.decode_keys),
             std::max(shape.prompt_tokens, own.shape.prompt_tokens),
             std::max(shape.prompt_square, own.shape.prompt_square),
             shape.filled,
             std::max(shape.prompt_keys, own.shape.prompt_keys)};
    step.loading = std::max(step.loading, own.loading);
    step.steady_for = std::min(step.steady_for, own.steady_for);
    planned.decodes += own.shape.decodes;
    planned.prompt_tokens += own.shape.prompt_tokens;
    planned.prompts += own.prompts;
    planned.queued += rank.queued();
    planned.cache_in_use = std::max(planned.cache_in_use, rank.cache().in_use());
  }
  if (planned.decodes + planned.prompt_tokens == 0) return {};
  run = planned;
  const auto tokens_of = [&](const auto& work) {
    return static_cast<double>(work.prompt_tokens + work.decodes * rules_->checked_tokens);
  };
  if (shape.prompt_tokens > 0)
    shape.filled = tokens_of(run) / tokens_of(shape) / static_cast<double>(ranks_.size());
  else if (rules_->software.pads_batches)
    shape.decodes = padded(shape.decodes);
  return step;
}

// A step cannot overtake the one before it in any stage.
void Replica::time_a_pipeline(StepRun& run, const RankStep& step) {
  const std::vector<double>& stages = (*times_)(step.shape).stages;
  Time now = run.start + from_seconds(step.loading);
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    const Time time = std::max(from_seconds(stages[stage]), Time{1});
    now = stages_free_[stage] = std::max(now, stages_free_[stage]) + time;
    stages_busy_[stage] += time;
  }
  run.first = seconds(now - run.start);
}

// A run is short enough for the time of its steps to grow in a straight line. A host that works a step ahead delays the
// device only where it is the slower of the two.
void Replica::time_a_run(Batch& batch, RankStep step) {
  constexpr std::int64_t shortest_limit = 64;
  StepRun& run = batch.run;
  const bool follows_a_step = run.start == stages_free_.front() && steps_ > 0;
  const auto time_of_a_step = [&] {
    return std::max({(*times_)(step.shape).stages.front(), follows_a_step ? seconds(rules_->host_ahead) : 0, 1e-12});
  };
  run.first = time_of_a_step() + step.loading;
  if (step.shape.prompt_tokens > 0) return;
  const std::int64_t tokens =
      std::min(step.steady_for, std::max(shortest_limit, step.shape.decode_keys / step.shape.decodes / 2));
  run.steps =
      std::max<std::int64_t>(1, checked_round(std::ceil((static_cast<double>(tokens) - batch.spare_tokens) / yield_)));
  if (run.steps == 1) return;
  step.shape.decode_keys += gain_of(batch, run.steps - 1) * ceil_div(run.decodes, std::ssize(ranks_));
  run.growth = (time_of_a_step() - run.first) / static_cast<double>(run.steps - 1);
}

std::optional<Replica::InFlight> Replica::start(Time now) {
  for (std::size_t index = 0; index < batches_.size(); ++index) {
    Batch& batch = batches_[index];
    if (batch.is_in_flight) continue;
    // A step that was planned while the last one ran knows nothing of what came since that began.
    const bool is_planned = rules_->software.schedules_ahead && rules_->stages == 1 && now == stages_free_.front();
    std::optional<RankStep> step =
        is_planned ? plan(index, now, batch.run.start_of(batch.run.steps - 1)) : std::nullopt;
    if (!step) step = plan(index, now, now);
    if (!step) continue;
    rules_->stages == 1 ? time_a_run(batch, *step) : time_a_pipeline(batch.run, *step);
    batch.is_in_flight = true;
    ++in_flight_;
    return InFlight{index, batch.run.end()};
  }
  return {};
}

std::optional<Replica::InFlight> Replica::interrupt(Time now) {
  StepRun& run = batches_.front().run;
  if (!batches_.front().is_in_flight || run.steps == 1) return {};
  const auto has_ended = [&](std::int64_t steps) { return run.start_of(steps) < now; };
  const std::int64_t steps = *std::ranges::partition_point(std::views::iota(std::int64_t{1}, run.steps + 1), has_ended);
  if (steps >= run.steps) return {};
  run.steps = steps;
  return InFlight{0, run.end()};
}

void Replica::end(std::size_t index, std::vector<Sequence>& leaving) {
  Batch& batch = batches_[index];
  const StepRun& run = batch.run;
  batch.is_in_flight = false;
  --in_flight_;
  const std::int64_t gain = gain_of(batch, run.steps);
  for (Scheduler& rank : ranks_) rank.finish(index, run, gain, leaving);

  if (run.decodes > 0) batch.spare_tokens += static_cast<double>(run.steps) * yield_ - static_cast<double>(gain);
  if (rules_->stages == 1) {
    stages_free_.front() = run.end();
    stages_busy_.front() += run.end() - run.start;
  }
  steps_ += run.steps;
  stepped_sequences_ += static_cast<double>(run.steps) * static_cast<double>(run.decodes + run.prompts);
  if (log_.runs) log_.runs->emplace_back(run).batch = static_cast<int>(index);
}

PoolUse Replica::use(Time makespan) const {
  PoolUse use{.busy = share(std::ranges::max(stages_busy_), makespan),
              .mean_batch = stepped_sequences_ / static_cast<double>(std::max<std::int64_t>(steps_, 1)),
              .steps = steps_};
  for (const Scheduler& rank : ranks_) use.peak_cache = std::max(use.peak_cache, rank.cache().peak());
  return use;
}

}  // namespace streamsim
