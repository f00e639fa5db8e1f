#pragma once

// Serving needs the times of thousands of steps, so it simulates a grid of them and interpolates.

#include <cstdint>
#include <optional>
#include <vector>

#include "cost/timing_model.h"
#include "frontends/model/model_frontend.h"

namespace streamsim {

// What one step of a replica works on.
struct StepShape {
  std::int64_t decodes = 0;      // sequences that get one more token
  std::int64_t decode_keys = 0;  // tokens that they have cached
  std::int64_t chunks = 0;       // of prompts
  std::int64_t prompt_tokens = 0;
  double prompt_pairs = 0;  // of a query and a key

  void add_decode(std::int64_t cached) {
    ++decodes;
    decode_keys += cached;
  }
  void add_chunk(std::int64_t tokens, std::int64_t cached) {
    ++chunks;
    prompt_tokens += tokens;
    prompt_pairs += static_cast<double>(tokens) * (static_cast<double>(cached) + static_cast<double>(tokens) / 2);
  }
};

// The time of any step of one replica, interpolated between steps that are simulated when first needed.
class StepTimes {
 public:
  // The cluster and the layout are those of one replica. The step's phase and sizes are not read.
  StepTimes(Setup replica, ModelStep step);

  Time operator()(const StepShape& shape);

  // `sequences` are those of each dp group.
  Result simulated(Phase phase, std::int64_t sequences, std::int64_t tokens, std::int64_t context) const;

  // The mean error to expect of the steps of a phase that have been simulated so far.
  double error(Phase phase) const;

  const TimingModel& timing() const { return timing_; }
  const ModelStep& step() const { return step_; }

 private:
  // Seconds of a step, by what they grow with.
  struct Parts {
    double attention = 0;     // the keys
    double head = 0;          // the sequences
    double launch_waits = 0;  // nothing: the device waits for the host
    double error = 0;         // as a share
    double rest = 0;          // the new tokens
  };
  using Table = std::vector<std::optional<Parts>>;

  Parts interpolated(Phase phase, double tokens, double keys);
  Parts measured(Phase phase, std::int64_t tokens, std::int64_t keys) const;

  Setup replica_;
  ModelStep step_;
  TimingModel timing_;
  Table decodes_;  // by sequences, and the context of each
  Table prompts_;  // by tokens, and the length of a whole prompt whose tokens would see as many keys
};

}  // namespace streamsim
