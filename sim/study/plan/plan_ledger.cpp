#include "study/plan/plan_ledger.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/syntax/emit.h"
#include "config/syntax/source.h"
#include "graph/kinds.h"
#include "study/answer.h"
#include "study/executor/parallel_map.h"

namespace streamsim {
namespace {

std::string cause_of(const InputError& error) {
  constexpr std::string_view mark = "error: ";
  const std::string line = split(error.what(), '\n').front();
  return line.substr(line.find(mark) + mark.size());
}

Reading reading_of(const Scenario& scenario, const Result& result) {
  Reading reading{.devices = scenario.cluster.devices,
                  .price_per_hour = result.price_per_hour,
                  .times = {result.makespan()},
                  .tokens_per_s = result.throughput ? result.throughput->tokens_per_s : 0,
                  .memory = result.memory.peak(),
                  .capacity = result.memory.capacity};
  if (!result.serving) return reading;
  const ServingResult& served = *result.serving;
  reading.times = {Time{},           served.ttft.mean, served.ttft.p50, served.ttft.p90, served.ttft.p99,
                   served.tpot.mean, served.tpot.p50,  served.tpot.p90, served.tpot.p99};
  reading.tokens_per_s = served.output_tokens_per_s;
  reading.overloaded = served.overloaded;
  reading.completed = served.completed;
  const std::optional<std::int64_t> positions = std::get<ModelStep>(scenario.source).model.max_positions;
  reading.turned_away = std::ranges::count_if(served.requests, [&](const RequestRecord& request) {
    return request.rejected && (!positions || request.input_tokens + request.output_tokens <= *positions);
  });
  return reading;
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

Strain tightest(const Reading& reading, const PlanSpec& spec) {
  // A server fills whatever memory is free with its cache.
  Strain worst{"memory", share(reading.memory, reading.capacity)};
  if (spec.phase == Phase::serve && worst.share <= 1) worst = {"load", 0};
  for (const Limit& limit : spec.limits)
    if (const double used = share(reading.times.at(limit.metric), limit.most); used > worst.share)
      worst = {metric_names.at(limit.metric), used};
  return worst;
}

Scenario Ledger::scenario_of(const Document& document) const {
  Scenario scenario = document.scenario();
  if (slowdown_ != 1)
    for (const KindInfo& kind : operator_kinds()) scenario.timing.operators[std::string(kind.name)].scale *= slowdown_;
  return scenario;
}

std::optional<Scenario> Ledger::load(const Combination& settings) {
  try {
    Scenario scenario = scenario_of(with(settings));
    has_loaded_ = true;
    return scenario;
  } catch (const InputError& error) {
    if (!first_mistake_) first_mistake_ = std::current_exception();
    reject(settings, Loss::impossible, cause_of(error));
    return std::nullopt;
  }
}

std::vector<Combination> Ledger::starts() const {
  Axes axes = spec_.vary;
  if (!spec_.device_types.empty()) axes.insert(axes.begin(), {"cluster.device", spec_.device_types});
  return combinations(axes);
}

double Ledger::cost_of(const Device& device, int devices) const {
  if (spec_.minimize != Objective::price) return devices;
  if (!device.price_per_hour)
    throw ScenarioError("plan.minimize",
                        fmt::format("{0} has no price_per_hour; write it as {{extends: {0}, price_per_hour: 2.5}}, "
                                    "with the price that you pay",
                                    device.name));
  return *device.price_per_hour * devices;
}

double Ledger::objective_of(const Reading& reading) const {
  if (spec_.minimize == Objective::step_time) return seconds(reading.times[step_time]);
  return spec_.minimize == Objective::price ? reading.price_per_hour.value_or(0) : reading.devices;
}

std::optional<double> Ledger::best() const {
  std::optional<double> least;
  for (const Option& option : tried_)
    if (option.loss == Loss::none && (!least || objective_of(*option.reading) < *least))
      least = objective_of(*option.reading);
  return least;
}

bool Ledger::has_tried(const Combination& settings) const {
  return std::ranges::any_of(tried_, [&](const Option& option) {
    return std::ranges::equal(option.settings, settings, [](const Setting& a, const Setting& b) {
      return a.key == b.key && to_json(a.value) == to_json(b.value);
    });
  });
}

void Ledger::reject(Combination settings, Loss loss, std::string reason) {
  tried_.push_back({std::move(settings), loss, std::move(reason)});
}

std::string attempt(const std::function<std::string()>& work) {
  try {
    return "+" + work();
  } catch (const InputError& error) {
    return "-" + cause_of(error);
  } catch (const ScenarioError& error) {
    return fmt::format("-{}", error.what());
  }
}

Attempted outcome_of(std::string_view text) { return {text.front() == '-', text.substr(1)}; }

// An attempt at the reading, the result, and each warning after a zero.
std::string Ledger::simulated(const Combination& settings) const {
  return attempt([&] {
    const Scenario scenario = scenario_of(with(settings));
    const Result result = answer(scenario, {.finds_largest_batch = options_.describe != nullptr});
    std::string text = packed(std::vector{reading_of(scenario, result)});
    if (options_.describe) text += options_.describe(scenario, result);
    for (const std::string& warning : result.warnings) text += '\0' + warning;
    return text;
  });
}

void Ledger::judge(Option& option) const {
  const Reading& reading = *option.reading;
  const auto lose = [&](Loss loss, const std::string& reason) {
    if (option.loss == Loss::none) option.loss = loss;
    option.reason += (option.reason.empty() ? "" : "; ") + reason;
  };
  if (reading.memory > reading.capacity)
    lose(Loss::memory, fmt::format("needs {} of a device's {}", to_text(reading.memory), to_text(reading.capacity)));
  else if (reading.turned_away > 0)
    lose(Loss::memory, fmt::format("its cache is too small for {}", counted(reading.turned_away, "request")));
  else if (reading.completed == 0)
    lose(Loss::impossible, "every request is longer than the model's max_positions");
  if (reading.overloaded) lose(Loss::load, "overloaded");
  for (const Limit& limit : spec_.limits)
    if (reading.times.at(limit.metric) > limit.most)
      lose(Loss::limit, fmt::format("{} is {}, over {}", metric_names.at(limit.metric),
                                    to_text(reading.times.at(limit.metric)), to_text(limit.most)));
}

std::vector<Option> Ledger::confirm(const std::vector<Combination>& candidates) {
  const Words texts = spread(candidates.size(), jobs(), [&](std::size_t i) { return simulated(candidates[i]); });
  std::vector<Option> options;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    Option& option = options.emplace_back(Option{candidates[i]});
    const auto [failed, body] = outcome_of(texts[i]);
    if (failed) {
      option.loss = Loss::impossible;
      option.reason = body;
    } else {
      option.reading = unpacked<Reading>(body.substr(0, sizeof(Reading))).front();
      const std::string_view rest = body.substr(sizeof(Reading));
      option.result = rest.substr(0, rest.find('\0'));
      if (option.result.size() < rest.size()) option.warnings = split(rest.substr(option.result.size() + 1), '\0');
      judge(option);
    }
    tried_.push_back(option);
  }
  return options;
}

const std::vector<Option>& Ledger::tried() const {
  if (first_mistake_ && !has_loaded_) std::rethrow_exception(first_mistake_);
  return tried_;
}

}  // namespace streamsim
