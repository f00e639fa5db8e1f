#include "serving/step_simulator.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "frontends/model/model_facts.h"
#include "frontends/model/parallel/layout.h"
#include "frontends/ranges.h"

namespace streamsim {
namespace {

// When each layer has ended, with all before it, in seconds.
std::vector<double> layer_ends(const Outcome& outcome, std::size_t layers) {
  std::vector<double> ends(layers);
  const Job& job = outcome.job;
  for (TaskId task = 0; task < job.graph->size(); ++task)
    if (const int layer = job.graph->call(task).repeat; layer >= 0 && layer < std::ssize(ends))
      ends[layer] = std::max(ends[layer], seconds(outcome.timeline.spans[job.folding->instance(task, 0)].end));
  for (std::size_t layer = 1; layer < layers; ++layer) ends[layer] = std::max(ends[layer], ends[layer - 1]);
  return ends;
}

}  // namespace

StepSimulator::StepSimulator(Setup replica, ModelStep step)
    : replica_(std::move(replica)), step_(std::move(step)), shortened_(step_.model.layers) {
  step_.serving.reset();
  // A step that no one asked to rewrite gains nothing from a longer search, and there are a hundred of them.
  ScheduleSpec& schedule = replica_.schedule;
  if (schedule.effort == Effort::normal && !schedule.overlap && !schedule.rewrites) schedule.effort = Effort::quick;
  roomy_ = replica_;
  roomy_.schedule.memory_cap = Bytes{std::numeric_limits<std::int64_t>::max() / 2};
  ModelSpec distinct = step_.model;
  const std::vector<std::int64_t> counts = keep_distinct_layers(distinct);
  if (step_.parallel.pp > 1 || shortened_.size() <= 3 * counts.size()) return;
  shortened_.clear();
  for (std::size_t index = 0; index < counts.size(); ++index)
    if (counts[index] > 1) shortened_.push_back(distinct.layers[index]);
  shortened_.insert(shortened_.end(), distinct.layers.begin(), distinct.layers.end());
}

ModelStep StepSimulator::step_with(Phase phase, std::int64_t sequences, std::int64_t tokens,
                                   std::int64_t context) const {
  ModelStep one = step_;
  const std::int64_t shares = one.parallel.cp;
  one.workload = {.phase = phase,
                  .batch = sequences * one.parallel.dp,
                  .tokens = phase == Phase::decode ? tokens : std::max(tokens, shares),
                  .context = phase == Phase::decode ? std::max(context, shares - 1) : context,
                  .routing = one.workload.routing,
                  .micro_batch = sequences,
                  .draft = one.workload.draft};
  return one;
}

// The prompts become equal ones with as many tokens, pairs and cached tokens.
ModelStep StepSimulator::step_with(const StepShape& shape) const {
  const std::int64_t context = shape.decodes == 0 ? 0 : shape.decode_keys / shape.decodes;
  if (shape.prompt_tokens == 0) return step_with(Phase::decode, shape.decodes, 1, context);
  const auto keys = static_cast<std::int64_t>(
      std::clamp<double>(shape.prompt_square / static_cast<double>(shape.prompt_tokens), 16, limits::size));
  const std::int64_t spare_keys =
      std::max<std::int64_t>(0, shape.prompt_keys - checked_round(shape.fewest_prompt_keys()));
  const std::int64_t length =
      ceil_div(shape.prompt_tokens, ceil_div(std::max(shape.prompt_tokens, keys) + 2 * spare_keys, keys));
  ModelStep one = step_with(Phase::prefill, ceil_div(shape.prompt_tokens, length), length, (keys - length) / 2);
  const std::int64_t checked = 1 + one.workload.draft.depth;
  one.workload.decodes = {shape.decodes, checked, std::max<std::int64_t>(context, one.parallel.cp - 1) + checked};
  one.workload.filled = shape.filled;
  return one;
}

Result StepSimulator::simulated(Phase phase, std::int64_t sequences, std::int64_t tokens, std::int64_t context) const {
  const ModelStep one = step_with(phase, sequences, tokens, context);
  return search_result(replica_, model_space(replica_, one), {});
}

StepTime StepSimulator::time_of(const StepShape& shape, const std::vector<int>& layers) const {
  ModelStep one = step_with(shape);
  one.model.layers = layers;
  const Result result = search_result(roomy_, model_space(roomy_, one), {});
  const std::vector<double> ends = layer_ends(result.outcome, layers.size());
  StepTime time{.error = error_of(result)};
  const std::vector<int> bounds = stage_bounds(one, one.parallel.pp);
  double before = 0;
  for (int stage = 1; stage < one.parallel.pp; ++stage) {
    const double end = bounds[stage] == 0 ? 0 : ends[bounds[stage] - 1];
    time.stages.push_back(end - std::exchange(before, end));
  }
  time.stages.push_back(seconds(result.makespan()) - before);

  std::vector<std::int64_t> left_out(one.model.kinds.size());
  for (const int kind : step_.model.layers) ++left_out[kind];
  for (const int kind : layers) --left_out[kind];
  for (std::size_t layer = layers.size() - 1; layer > 0; --layer)
    time.stages.back() +=
        static_cast<double>(std::exchange(left_out[layers[layer]], 0)) * (ends[layer] - ends[layer - 1]);
  return time;
}

}  // namespace streamsim
