// Serving needs the times of thousands of steps. This is a cache of them: it simulates the steps on a grid when they
// are first needed, and interpolates between those.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "serving/step_time_cache.h"

namespace streamsim {

class StepTimes {
 public:
  StepTimes(StepSimulator simulator, StepTimeCache& cache, double slowdown = 1)
      : simulator_(std::move(simulator)), cache_(&cache), slowdown_(slowdown) {}

  const StepTime& operator()(const StepShape& shape);  // which lasts until the next call

  // The mean error to expect of the steps that this run has needed so far, with prompts or without.
  double error(bool with_prompts) const;

  const StepSimulator& simulator() const { return simulator_; }

 private:
  StepSimulator simulator_;
  StepTimeCache* cache_;
  double slowdown_;
  std::unordered_map<std::uint64_t, StepTime> grid_;
  StepTime latest_;
};

}  // namespace streamsim
