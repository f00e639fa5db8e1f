#pragma once

// What the searches of a plan work through: it simulates the options that they propose, holds each to the limits, and
// records every option that was simulated or rejected.
#include <exception>
#include <memory>
#include <utility>

#include "study/executor/parallel_map.h"
#include "study/plan/plan.h"

namespace streamsim {

Setting setting_of(std::string key, std::string_view value);
Setting setting_of(std::string key, std::int64_t value);
Combination joined(Combination first, const Combination& second);

// A value, or why the scenario could not give one.
template <class Value>
struct Expected {
  Value value;
  std::optional<Diagnostic> error;

  friend auto fields_of(Expected& expected) { return std::tie(expected.value, expected.error); }
};

class Evaluator {
 public:
  Evaluator(Document document, PlanSpec spec, PlanOptions options)
      : document_(std::move(document)), spec_(std::move(spec)), options_(std::move(options)) {}

  // A new one, with no options tried and every kernel slower by this factor. It describes no results.
  Evaluator with_slowdown(double slowdown) const;

  const PlanSpec& spec() const { return spec_; }
  Document with(const Combination& settings) const { return document_.with_values(settings); }

  // Nothing, and a rejection, for settings that cannot run.
  std::optional<Scenario> load(const Combination& settings);

  // Each combination of plan.vary, on each device type.
  std::vector<Combination> starts() const;

  double cost_of(const Device& device, int devices) const;  // their price where that is minimised, else their count
  double objective_of(const Performance& performance) const;
  std::optional<double> best() const;  // of the feasible options so far

  bool has_tried(const Combination& settings) const;

  void reject(Combination settings, RejectReason rejection, std::string reason);
  std::vector<Option> confirm(const std::vector<Combination>& candidates);

  // A parallel_map that reports to the monitor, and keeps the errors of bad scenarios as results.
  template <class Value>
  std::vector<Expected<Value>> map(std::size_t count, const std::function<Value(std::size_t)>& work) const {
    const auto attempt = [&](std::size_t index) -> Expected<Value> {
      try {
        return {work(index)};
      } catch (const DiagnosticError& error) {
        return {.error = error.diagnostic()};
      }
    };
    options_.monitor.update(count_->done, count_->total += count);
    return parallel_map<Expected<Value>>(count, options_.jobs, attempt, [&](const Expected<Value>&) {
      options_.monitor.update(++count_->done, count_->total);
    });
  }

  // Throws the first mistake if no option could even be loaded.
  const std::vector<Option>& tried() const;

 private:
  struct SimulationCount {
    std::size_t done = 0;
    std::size_t total = 0;
  };

  Scenario scenario_of(const Document& document) const;
  void judge(Option& option) const;

  Document document_;
  PlanSpec spec_;
  PlanOptions options_;
  double slowdown_ = 1;
  std::shared_ptr<SimulationCount> count_ = std::make_shared<SimulationCount>();  // of the whole plan
  std::vector<Option> tried_;
  std::exception_ptr first_mistake_;
  bool has_loaded_ = false;
};

void search_steps(Evaluator& evaluator);  // training, prefill and decode
void search_serving(Evaluator& evaluator);

}  // namespace streamsim
