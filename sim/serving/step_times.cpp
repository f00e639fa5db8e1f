#include "serving/step_times.h"

#include <algorithm>
#include <array>

#include "frontends/model/software_timing.h"
#include "frontends/ranges.h"

namespace streamsim {
namespace {

// Tiles make time uneven in tokens, so those get two points in an octave: 1, 2, 3, 4, 6, 8, 12 and so on.
constexpr auto token_points = [] {
  std::array<std::int64_t, 64> points{1, 2, 3};
  for (std::size_t i = 3; i < points.size(); ++i) points.at(i) = 2 * points.at(i - 2);
  return points;
}();

constexpr auto key_points = [] {
  std::array<std::int64_t, 32> points{16};
  for (std::size_t i = 1; i < points.size(); ++i) points.at(i) = 2 * points.at(i - 1);
  return points;
}();

struct Neighbour {
  std::size_t index;
  double weight;
};

std::array<Neighbour, 2> neighbours(const auto& points, double value) {
  const auto above = std::upper_bound(points.begin() + 1, points.end() - 1, static_cast<std::int64_t>(value));
  const auto index = static_cast<std::size_t>(above - points.begin());
  const double weight = std::max(0.0, (value - above[-1]) / (above[0] - above[-1]));
  return {{{index - 1, 1 - weight}, {index, weight}}};
}

}  // namespace

StepTimes::StepTimes(Setup replica, ModelStep step)
    : replica_(std::move(replica)),
      step_(std::move(step)),
      timing_(replica_.cluster.device, replica_.timing, software_timing(step_.software, Phase::serve)),
      decodes_(token_points.size() * key_points.size()),
      prompts_(decodes_.size()) {
  step_.serving.reset();
}

Result StepTimes::simulated(Phase phase, std::int64_t sequences, std::int64_t tokens, std::int64_t context) const {
  ModelStep one = step_;
  const std::int64_t shares = one.parallel.cp;
  one.workload = {.phase = phase,
                  .batch = sequences * one.parallel.dp,
                  .tokens = phase == Phase::decode ? tokens : std::max(tokens, shares),
                  .context = phase == Phase::decode ? std::max(context, shares - 1) : context,
                  .routing = one.workload.routing,
                  .micro_batch = sequences};
  return simulate_step(replica_, one, {.finds_largest_batch = false});
}

StepTimes::Parts StepTimes::measured(Phase phase, std::int64_t tokens, std::int64_t keys) const {
  const std::int64_t prompts = ceil_div(tokens, keys);
  const std::int64_t length = ceil_div(tokens, prompts);
  const Result result = phase == Phase::decode ? simulated(phase, tokens, 1, keys)
                                               : simulated(phase, prompts, length, (keys - length) / 2);
  const Job& job = result.outcome.job;
  Parts parts{.launch_waits = seconds(result.breakdown.host_bound), .error = error_of(result)};
  for (TaskId task = 0; task < job.graph->size(); ++task) {
    const Operator& op = job.graph->op(task);
    const double time = seconds(job.cost(task, job.participants(task).front()).duration);
    if (op.tags.has(Tag::attention)) parts.attention += time;
    if (op.tags.has(Tag::sampling)) parts.head += time;
    if (op.kind == OpKind::host) parts.launch_waits -= time;
  }
  parts.launch_waits = std::max(0.0, parts.launch_waits);
  parts.rest = seconds(result.makespan()) - parts.launch_waits - parts.attention - parts.head;
  return parts;
}

double StepTimes::error(Phase phase) const {
  double sum = 0;
  int count = 0;
  for (const std::optional<Parts>& parts : phase == Phase::decode ? decodes_ : prompts_) {
    sum += parts ? parts->error : 0;
    count += parts ? 1 : 0;
  }
  return count > 0 ? sum / count : 0;
}

StepTimes::Parts StepTimes::interpolated(Phase phase, double tokens, double keys) {
  Table& table = phase == Phase::decode ? decodes_ : prompts_;
  const std::array columns = neighbours(key_points, keys);
  Parts sum;
  for (const Neighbour& row : neighbours(token_points, tokens)) {
    for (const Neighbour& column : columns) {
      const double weight = row.weight * column.weight;
      if (weight == 0) continue;
      std::optional<Parts>& parts = table[row.index * key_points.size() + column.index];
      if (!parts) parts = measured(phase, token_points.at(row.index), key_points.at(column.index));
      for (double Parts::* const part : {&Parts::attention, &Parts::head, &Parts::launch_waits, &Parts::rest})
        sum.*part += weight * (*parts).*part;
    }
  }
  return sum;
}

// Groups of dp that step together wait for the fullest, and one chunk cannot be shared out among them.
Time StepTimes::operator()(const StepShape& shape) {
  const std::int64_t groups = step().parallel.dp;
  const auto decodes = static_cast<double>(ceil_div(shape.decodes, groups));
  Parts parts;
  if (shape.decodes > 0)
    parts = interpolated(Phase::decode, decodes, static_cast<double>(shape.decode_keys) / shape.decodes);
  if (shape.chunks == 0) return from_seconds(parts.attention + parts.head + parts.launch_waits + parts.rest);

  const double tokens = static_cast<double>(shape.prompt_tokens) / std::min(shape.chunks, groups);
  const double length = 2 * shape.prompt_pairs / shape.prompt_tokens;
  const Parts prompts = interpolated(Phase::prefill, tokens, length);
  const Parts all = interpolated(Phase::prefill, tokens + decodes, length);
  // The decodes' attention fills time in which the device would have waited for its launches.
  return from_seconds(std::max(parts.attention, all.launch_waits) + prompts.attention +
                      std::max(parts.head, prompts.head) + all.rest);
}

}  // namespace streamsim
