#pragma once

// What the searches of a plan work through: it simulates the options that they propose, holds each to the limits, and
// records every option that was simulated or rejected.
#include <cmath>
#include <exception>
#include <memory>
#include <utility>

#include "study/executor/parallel_map.h"
#include "study/plan/plan.h"

namespace streamsim {

class StepTimeCache;

Setting setting_of(std::string key, std::string_view value);
Setting setting_of(std::string key, std::int64_t value);
Combination joined(Combination first, const Combination& second);

// Which phases a pool of replicas serves.
enum class PoolRole : std::uint8_t { both, prefill, decode };
std::string section_of(PoolRole role);  // where its replicas and batch limits are written
constexpr std::size_t pool_index(PoolRole role) { return role == PoolRole::decode ? 1 : 0; }

// A value, or why the scenario could not give one.
template <class Value>
struct Expected {
  Value value;
  std::optional<Diagnostic> error;

  friend auto fields_of(Expected& expected) { return std::tie(expected.value, expected.error); }
};

// What is kept of a simulated option.
struct Evaluation {
  Performance performance;
  Hardware hardware;
  Words layouts;
  std::string description;
  Words warnings;

  friend auto fields_of(Evaluation& evaluation) {
    auto& [performance, hardware, layouts, description, warnings] = evaluation;
    return std::tie(performance, hardware, layouts, description, warnings);
  }
};

class Evaluator {
 public:
  Evaluator(Document document, PlanSpec spec, PlanOptions options);

  // A new one for another question on the same scenario, with no options tried and every time longer by this factor. It
  // shares this one's simulated steps and progress, and describes no results.
  Evaluator variant(PlanSpec spec, double slowdown = 1) const;

  const PlanSpec& spec() const { return spec_; }
  double slowdown() const { return slowdown_; }
  Document with(const Combination& settings) const { return document_.with_values(settings); }

  // Nothing, and a rejection, for settings that cannot run.
  std::optional<Scenario> load(const Combination& settings, Hardware hardware);

  // Each combination of plan.vary, on each kind of device.
  std::vector<Combination> starts() const;
  std::size_t kinds() const { return std::max<std::size_t>(1, spec_.device_types.size()); }
  std::size_t kind_of(std::size_t start) const { return start / combination_count(spec_.vary); }

  // Their price where that is minimised, else their count. A free device costs a trifle, so that fewer are better.
  double cost_of(const Device& device, int devices) const;
  double objective_of(const Performance& performance) const;

  // Of the feasible options so far. A search that must not depend on those before it counts from its own first option.
  const Option* leader() const;  // which lasts until the next option is recorded
  std::optional<double> best() const;
  std::size_t tried_count() const { return tried_.size(); }
  void count_best_from(std::size_t first) { first_counted_ = first; }

  // A name for the device and the layout of a pool, and the steps simulated of it. `scenario` has these settings.
  std::string layout_of(const Combination& settings, const Scenario& scenario, std::size_t pool) const;
  StepTimeCache& steps_of(const Combination& settings, const Scenario& scenario, std::size_t pool) const;

  Evaluation evaluate(const Combination& settings) const;  // on any thread; throws for a bad scenario
  Option record(Combination settings, Expected<Evaluation> evaluation);
  std::vector<Option> confirm(const std::vector<Combination>& candidates);  // both of those
  void reject(Combination settings, Hardware hardware, RejectReason rejection, std::string reason);

  // Adds what only a reported option needs: its command lines, and a server's description with no replica lost.
  void complete(Option& option) const;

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
    expect(count);
    return parallel_map<Expected<Value>>(count, options_.jobs, attempt, [&](const Expected<Value>&) { count_one(); });
  }
  void expect(std::size_t simulations) const;  // tells the monitor that at least so many are still to come
  void finish() const;                         // and that none is

  // Throws the first mistake if no option could even be loaded.
  const std::vector<Option>& tried() const;

 private:
  struct Shared;

  void count_one() const;
  ServingResult served(const Combination& settings, const Scenario& scenario) const;

  Document document_;
  PlanSpec spec_;
  PlanOptions options_;
  double slowdown_ = 1;
  std::shared_ptr<Shared> shared_;  // with its variants
  std::vector<Option> tried_;
  std::size_t first_counted_ = 0;
  std::exception_ptr first_mistake_;
  bool has_loaded_ = false;
};

// Each kind of device is searched as if it were the only one, so that more kinds never give a worse plan.
void search_steps(Evaluator& evaluator);  // training, prefill and decode
void search_serving(Evaluator& evaluator);

// Looks only for the one best deployment, which must cost less than `to_beat` and, if any are named, use these layouts.
void search_best_serving(Evaluator& evaluator, double to_beat = HUGE_VAL, const Words& layouts = {});

}  // namespace streamsim
