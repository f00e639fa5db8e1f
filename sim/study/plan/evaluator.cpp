#include "study/plan/evaluator.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/syntax/emit.h"
#include "config/syntax/source.h"
#include "frontends/model/spec/model_step.h"
#include "frontends/model/summary/model_summary.h"
#include "graph/kinds.h"
#include "study/answer.h"

namespace streamsim {

// What is kept of a simulated option.
struct Evaluation {
  Performance performance;
  std::string description;
  Words warnings;
};

static auto fields_of(Evaluation& evaluation) {
  auto& [performance, description, warnings] = evaluation;
  return std::tie(performance, description, warnings);
}

namespace {

Performance performance_of(const Scenario& scenario, const RunResult& result) {
  const Resources& resources = resources_of(result);
  Performance performance{.devices = scenario.cluster.devices,
                          .price_per_hour = resources.price_per_hour,
                          .memory = resources.memory.peak(),
                          .capacity = resources.memory.capacity};
  if (const auto* step = std::get_if<Result>(&result)) {
    performance.times = {step->makespan()};
    performance.tokens_per_s = model_summary(*step).throughput.value_or(Throughput{}).tokens_per_s;
    return performance;
  }
  const auto& served = std::get<ServingResult>(result);
  performance.times = {Time{},           served.ttft.mean, served.ttft.p50, served.ttft.p90, served.ttft.p99,
                       served.tpot.mean, served.tpot.p50,  served.tpot.p90, served.tpot.p99};
  performance.tokens_per_s = served.output_tokens_per_s;
  performance.overloaded = served.overloaded;
  performance.completed = served.completed;
  const std::optional<std::int64_t> positions = model_step(scenario).model.max_positions;
  performance.turned_away = std::ranges::count_if(served.requests, [&](const RequestRecord& request) {
    return request.rejected && (!positions || request.input_tokens + request.output_tokens <= *positions);
  });
  return performance;
}

}  // namespace

Setting setting_of(std::string key, std::string_view value) {
  return {
      std::move(key),
      {.kind = Node::Kind::scalar, .text = std::string(value), .source = make_source("<plan>", std::string(value))}};
}

Setting setting_of(std::string key, std::int64_t value) { return setting_of(std::move(key), std::to_string(value)); }

Combination joined(Combination first, const Combination& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

LimitUse tightest(const Performance& performance, const PlanSpec& spec) {
  // A server fills whatever memory is free with its cache.
  LimitUse worst{"memory", share(performance.memory, performance.capacity)};
  if (spec.phase == Phase::serve && worst.share <= 1) worst = {"load", 0};
  for (const Limit& limit : spec.limits)
    if (const double used = share(performance.times.at(limit.metric), limit.most); used > worst.share)
      worst = {limited_time_names.at(limit.metric), used};
  return worst;
}

Evaluator Evaluator::with_slowdown(double slowdown) const {
  Evaluator slower(document_, spec_, {.jobs = options_.jobs, .monitor = options_.monitor});
  slower.slowdown_ = slowdown;
  slower.count_ = count_;
  return slower;
}

Scenario Evaluator::scenario_of(const Document& document) const {
  Scenario scenario = document.scenario();
  if (slowdown_ != 1)
    for (const KindInfo& kind : operator_kinds()) scenario.timing.operators[std::string(kind.name)].scale *= slowdown_;
  return scenario;
}

std::optional<Scenario> Evaluator::load(const Combination& settings) {
  try {
    Scenario scenario = scenario_of(with(settings));
    has_loaded_ = true;
    return scenario;
  } catch (const InputError& error) {
    if (!first_mistake_) first_mistake_ = std::current_exception();
    reject(settings, RejectReason::impossible, error.diagnostic().cause);
    return std::nullopt;
  }
}

std::vector<Combination> Evaluator::starts() const {
  Axes axes = spec_.vary;
  if (!spec_.device_types.empty()) axes.insert(axes.begin(), {"cluster.device", spec_.device_types});
  return combinations(axes);
}

double Evaluator::cost_of(const Device& device, int devices) const {
  if (spec_.minimize != Objective::price) return devices;
  if (!device.price_per_hour)
    throw ScenarioError("plan.minimize",
                        fmt::format("{0} has no price_per_hour; write it as {{extends: {0}, price_per_hour: 2.5}}, "
                                    "with the price that you pay",
                                    device.name));
  return *device.price_per_hour * devices;
}

double Evaluator::objective_of(const Performance& performance) const {
  if (spec_.minimize == Objective::step_time) return seconds(performance.times[step_time]);
  return spec_.minimize == Objective::price ? performance.price_per_hour.value_or(0) : performance.devices;
}

std::optional<double> Evaluator::best() const {
  std::optional<double> least;
  for (const Option& option : tried_)
    if (option.rejection == RejectReason::none && (!least || objective_of(*option.performance) < *least))
      least = objective_of(*option.performance);
  return least;
}

bool Evaluator::has_tried(const Combination& settings) const {
  return std::ranges::any_of(tried_, [&](const Option& option) {
    return std::ranges::equal(option.settings, settings, [](const Setting& a, const Setting& b) {
      return a.key == b.key && to_json(a.value) == to_json(b.value);
    });
  });
}

void Evaluator::reject(Combination settings, RejectReason rejection, std::string reason) {
  tried_.push_back({std::move(settings), rejection, std::move(reason)});
}

void Evaluator::judge(Option& option) const {
  const Performance& performance = *option.performance;
  const auto reject_for = [&](RejectReason rejection, const std::string& reason) {
    if (option.rejection == RejectReason::none) option.rejection = rejection;
    option.reason += (option.reason.empty() ? "" : "; ") + reason;
  };
  if (performance.memory > performance.capacity)
    reject_for(RejectReason::memory,
               fmt::format("needs {} of a device's {}", to_text(performance.memory), to_text(performance.capacity)));
  else if (performance.turned_away > 0)
    reject_for(RejectReason::memory,
               fmt::format("its cache is too small for {}", counted(performance.turned_away, "request")));
  else if (performance.completed == 0)
    reject_for(RejectReason::impossible, "every request is longer than the model's max_positions");
  if (performance.overloaded) reject_for(RejectReason::load, "overloaded");
  for (const Limit& limit : spec_.limits)
    if (performance.times.at(limit.metric) > limit.most)
      reject_for(RejectReason::limit, fmt::format("{} is {}, over {}", limited_time_names.at(limit.metric),
                                                  to_text(performance.times.at(limit.metric)), to_text(limit.most)));
}

std::vector<Option> Evaluator::confirm(const std::vector<Combination>& candidates) {
  auto evaluations = map<Evaluation>(candidates.size(), [&](std::size_t i) {
    const Scenario scenario = scenario_of(with(candidates[i]));
    const RunResult result = answer(scenario, {.finds_largest_batch = options_.describe != nullptr});
    return Evaluation{performance_of(scenario, result), options_.describe ? options_.describe(scenario, result) : "",
                      resources_of(result).warnings};
  });
  std::vector<Option> options;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    Option& option = options.emplace_back(Option{candidates[i]});
    auto& [evaluation, error] = evaluations[i];
    if (error) {
      option.rejection = RejectReason::impossible;
      option.reason = error->cause;
    } else {
      option.performance = evaluation.performance;
      option.description = std::move(evaluation.description);
      option.warnings = std::move(evaluation.warnings);
      judge(option);
    }
    tried_.push_back(option);
  }
  return options;
}

const std::vector<Option>& Evaluator::tried() const {
  if (first_mistake_ && !has_loaded_) std::rethrow_exception(first_mistake_);
  return tried_;
}

}  // namespace streamsim
