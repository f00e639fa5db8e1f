#include "study/plan/evaluator.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "config/syntax/emit.h"
#include "config/syntax/source.h"
#include "frontends/model/spec/model_step.h"
#include "graph/kinds.h"
#include "serving/serve.h"
#include "serving/step_time_cache.h"
#include "study/launch/launch.h"

namespace streamsim {

struct Evaluator::Shared {
  std::size_t done = 0;  // these two count the tasks of every map
  std::size_t total = 0;
  std::mutex mutex;
  std::map<std::string, StepTimeCache> steps;
};

namespace {

constexpr double least_price = 1e-13;

// A server's steps are slowed as it runs, so that those already simulated still serve.
Scenario slowed(Scenario scenario, double slowdown) {
  if (slowdown != 1 && !is_serving(scenario))
    for (const KindInfo& kind : operator_kinds()) scenario.timing.operators[std::string(kind.name)].scale *= slowdown;
  return scenario;
}

Hardware hardware_if_it_loads(const Document& document) {
  try {
    return hardware_of(document.scenario());
  } catch (const InputError&) {
    return {};
  }
}

Scenario without_spares(const Scenario& scenario, int spares) {
  ModelStep step = model_step(scenario);
  for (PoolSpec& pool : step.serving->pools) {
    if (pool.replicas <= spares)
      throw InputError(fmt::format("a pool of {} has none left when {} lost", counted(pool.replicas, "replica"),
                                   spares == 1 ? "one is" : fmt::format("{} are", spares)));
    pool.replicas -= spares;
  }
  return with_step(scenario, std::move(step));
}

std::string degrees_of(const ParallelSpec& p) {
  std::string text;
  for (const int degree : {p.tp, p.cp, p.dp, p.pp, p.ep, p.moe_tp, p.mlp_tp, p.lm_head_tp, p.redundant_experts,
                           static_cast<int>(p.sequence_parallel), static_cast<int>(p.cp_exchange)})
    text += fmt::format(" {}", degree);
  for (const Dimension dimension : p.order) text += spelled(dimension, dimension_names);
  for (const int layers : p.stage_layers) text += fmt::format(" {}", layers);
  return text;
}

// Those that are not of the device or the layout, and could still change the time of a step.
bool changes_steps(const Setting& setting) {
  constexpr std::array others{"parallel", "workload.pools", "workload.replicas", "workload.max_batch",
                              "workload.requests"};
  return setting.key != "cluster.device" &&
         std::ranges::none_of(others, [&](const char* start) { return setting.key.starts_with(start); });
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

std::string section_of(PoolRole role) {
  if (role == PoolRole::both) return "workload";
  return role == PoolRole::prefill ? "workload.pools.prefill" : "workload.pools.decode";
}

Evaluator::Evaluator(Document document, PlanSpec spec, PlanOptions options)
    : document_(std::move(document)),
      spec_(std::move(spec)),
      options_(std::move(options)),
      shared_(std::make_shared<Shared>()) {}

Evaluator Evaluator::variant(PlanSpec spec, double slowdown) const {
  Evaluator other(document_, std::move(spec), {.jobs = options_.jobs, .monitor = options_.monitor});
  other.slowdown_ = slowdown;
  other.shared_ = shared_;
  return other;
}

std::optional<Scenario> Evaluator::load(const Combination& settings, Hardware hardware) {
  try {
    Scenario scenario = slowed(with(settings).scenario(), slowdown_);
    has_loaded_ = true;
    return scenario;
  } catch (const InputError& error) {
    if (!first_mistake_) first_mistake_ = std::current_exception();
    reject(settings, std::move(hardware), RejectReason::impossible, error.diagnostic().cause);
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
  return std::max(*device.price_per_hour, least_price) * devices;
}

double Evaluator::objective_of(const Performance& performance) const {
  if (spec_.minimize == Objective::step_time) return seconds(performance.times[step_time]);
  if (spec_.minimize == Objective::devices) return performance.devices;
  return std::max(performance.price_per_hour.value_or(0), least_price * performance.devices);
}

const Option* Evaluator::leader() const {
  const Option* leader = nullptr;
  for (const Option& option : std::span(tried_).subspan(first_counted_))
    if (option.is_feasible() && (!leader || objective_of(*option.performance) < objective_of(*leader->performance)))
      leader = &option;
  return leader;
}

std::optional<double> Evaluator::best() const {
  const Option* option = leader();
  return option ? std::optional(objective_of(*option->performance)) : std::nullopt;
}

std::string Evaluator::layout_of(const Combination& settings, const Scenario& scenario, std::size_t pool) const {
  const std::vector<PoolSpec>& pools = model_step(scenario).serving->pools;
  const Document document = with(settings);
  const Node* own = document.find(section_of(static_cast<PoolRole>(pools.size() - 1 + pool)) + ".device");
  return to_json(own ? *own : *document.find("cluster.device")) + degrees_of(pools[pool].parallel);
}

StepTimeCache& Evaluator::steps_of(const Combination& settings, const Scenario& scenario, std::size_t pool) const {
  std::string key =
      fmt::format("{} {}", layout_of(settings, scenario, pool), static_cast<int>(scenario.timing.estimator));
  // The cluster's device may bring timing rules, which apply to a pool on another device too.
  for (const Setting& setting : settings)
    if (changes_steps(setting) || (setting.key == "cluster.device" && !scenario.timing.operators.empty()))
      key += fmt::format(" {}={}", setting.key, to_json(setting.value));
  const std::scoped_lock lock(shared_->mutex);
  return shared_->steps[key];
}

ServingResult Evaluator::served(const Combination& settings, const Scenario& scenario) const {
  ServeOptions options{.slowdown = slowdown_};
  for (std::size_t pool = 0; pool < model_step(scenario).serving->pools.size(); ++pool)
    options.caches.at(pool) = &steps_of(settings, scenario, pool);
  return serve(scenario, options);
}

Evaluation Evaluator::evaluate(const Combination& settings) const {
  const Scenario scenario = slowed(with(settings).scenario(), slowdown_);
  Evaluation evaluation{.hardware = hardware_of(scenario)};
  const auto keep = [&](const Scenario& simulated, const RunResult& result) {
    evaluation.performance = performance_of(simulated, result);
    evaluation.performance.devices = evaluation.hardware.devices();
    evaluation.performance.price_per_hour = evaluation.hardware.price_per_hour();
    evaluation.warnings = resources_of(result).warnings;
  };
  if (is_serving(scenario)) {
    const Scenario reduced = without_spares(scenario, spec_.spare_replicas);
    keep(reduced, served(settings, reduced));
    for (std::size_t pool = 0; pool < model_step(scenario).serving->pools.size(); ++pool)
      evaluation.layouts.push_back(layout_of(settings, scenario, pool));
    return evaluation;
  }
  const RunResult result = answer(scenario, {.finds_largest_batch = options_.describe != nullptr});
  keep(scenario, result);
  if (options_.describe) evaluation.description = options_.describe(scenario, result);
  return evaluation;
}

Option Evaluator::record(Combination settings, Expected<Evaluation> evaluation) {
  if (evaluation.error) {
    reject(std::move(settings), std::move(evaluation.value.hardware), RejectReason::impossible,
           evaluation.error->cause);
    return tried_.back();
  }
  auto& [performance, hardware, layouts, description, warnings] = evaluation.value;
  tried_.push_back({.settings = std::move(settings),
                    .hardware = std::move(hardware),
                    .performance = performance,
                    .layouts = std::move(layouts),
                    .description = std::move(description),
                    .warnings = std::move(warnings)});
  judge(tried_.back(), spec_);
  return tried_.back();
}

std::vector<Option> Evaluator::confirm(const std::vector<Combination>& candidates) {
  auto evaluations = map<Evaluation>(candidates.size(), [&](std::size_t i) { return evaluate(candidates[i]); });
  std::vector<Option> options;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (evaluations[i].error) evaluations[i].value.hardware = hardware_if_it_loads(with(candidates[i]));
    options.push_back(record(candidates[i], std::move(evaluations[i])));
  }
  return options;
}

void Evaluator::reject(Combination settings, Hardware hardware, RejectReason rejection, std::string reason) {
  tried_.push_back({std::move(settings), rejection, std::move(reason), std::move(hardware)});
}

void Evaluator::complete(Option& option) const {
  const Scenario scenario = with(option.settings).scenario();
  option.launch = launch_lines(scenario);
  if (options_.describe && is_serving(scenario))
    option.description = options_.describe(scenario, served(option.settings, scenario));
}

void Evaluator::expect(std::size_t simulations) const {
  shared_->total = std::max(shared_->total, shared_->done + simulations);
  options_.monitor.update(shared_->done, shared_->total);
}

void Evaluator::count_one() const { options_.monitor.update(++shared_->done, shared_->total); }
void Evaluator::finish() const { options_.monitor.update(shared_->total, shared_->total); }

const std::vector<Option>& Evaluator::tried() const {
  if (first_mistake_ && !has_loaded_) std::rethrow_exception(first_mistake_);
  return tried_;
}

}  // namespace streamsim
