// Serving needs the times of thousands of steps. This is a cache of them: it simulates the steps on a grid when they
// are first needed, and interpolates between those.
#pragma once

#include <cstdint>

#include <unordered_map>
#include "serving/step_simulator.h"

namespace streamsim {

class StepTimes {
 public:
  explicit StepTimes(StepSimulator simulator) : simulator_(std::move(simulator)) {}

  const StepTime& operator()(const StepShape& shape);  // which lasts until the next call

  // The mean error to expect of the steps that have been simulated so far, with prompts or without.
  double error(bool with_prompts) const;

  const StepSimulator& simulator() const { return simulator_; }

 private:
  StepSimulator simulator_;
  std::unordered_map<std::uint64_t, StepTime> grid_;
  StepTime latest_;
};

}  // namespace streamsim
