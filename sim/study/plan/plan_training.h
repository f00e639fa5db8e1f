#pragma once

#include <map>

#include "study/plan/plan_estimate.h"
#include "study/plan/plan_layouts.h"

namespace streamsim {

// A layout that has been loaded.
struct Loaded {
  std::size_t start;  // which of Ledger::starts() it grew from
  Combination settings;
  Scenario scenario;
  ModelFacts facts;

  const ModelStep& step() const { return std::get<ModelStep>(scenario.source); }
};

// Narrows the ways to run some layouts down to a few, in sieves of rising cost: a bound on memory, an estimate without
// replicas, an estimate with them, and the full simulation.
class TrainingSieve {
 public:
  explicit TrainingSieve(Ledger& ledger) : ledger_(ledger) {}

  void sift(const std::vector<Loaded>& layouts, std::size_t leaders);

 private:
  struct Entry;

  void estimate(std::span<Entry*> entries, bool replicas);
  void refine(std::vector<Entry*> rough, std::size_t leaders, std::optional<Time> limit);
  void confirm(std::vector<Entry*> entries, std::size_t leaders, std::optional<Time> limit);
  void explain(const std::vector<Entry>& entries, std::optional<Time> limit);

  Ledger& ledger_;
  std::map<std::vector<std::int64_t>, std::string> profiles_;  // packed after a '+', or '-' and why there is none
};

}  // namespace streamsim
