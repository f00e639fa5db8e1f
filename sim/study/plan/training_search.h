#pragma once

#include <map>

#include "frontends/model/spec/model_step.h"
#include "study/plan/layouts.h"
#include "study/plan/step_estimate.h"

namespace streamsim {

// A layout that has been loaded.
struct LoadedLayout {
  std::size_t start;  // which of Evaluator::starts() it grew from
  Combination settings;
  Scenario scenario;
  ModelFacts facts;

  const ModelStep& step() const { return model_step(scenario); }
};

// Narrows the ways to run some layouts down to a few, in filters of rising cost: a bound on the state, bounds
// from a profile without replicas, the coarse step on the engine, and the full simulation.
class TrainingSearch {
 public:
  explicit TrainingSearch(Evaluator& evaluator) : evaluator_(evaluator) {}

  // With `shows_nearest`, the most promising is simulated even if it is sure to fail, while nothing is feasible.
  void run(const std::vector<LoadedLayout>& layouts, std::size_t leaders, bool shows_nearest);

 private:
  struct Entry;

  // Bounds each. With `replicas`, it then runs the coarse step of those that may fit and whose bound is within `limit`.
  void estimate(std::span<Entry*> entries, bool replicas, std::optional<Time> limit);
  static std::size_t affordable(const std::vector<Entry*>& entries, std::size_t leaders);
  void refine(std::vector<Entry*> bounded, std::size_t leaders, std::optional<Time> limit);
  void confirm(std::vector<Entry*> entries, std::size_t leaders, std::optional<Time> limit);
  void challenge(const std::vector<Entry*>& entries);
  bool simulate(const std::vector<Entry*>& entries);  // in full; whether any is feasible
  void explain(const std::vector<Entry>& entries, std::optional<Time> limit);

  Evaluator& evaluator_;
  std::map<std::vector<std::int64_t>, Expected<Profile>> profiles_;
};

}  // namespace streamsim
