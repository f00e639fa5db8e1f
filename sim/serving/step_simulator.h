// Simulates single steps of one replica, each with the prompts and the decodes that it really holds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "frontends/model/model_frontend.h"

namespace streamsim {

// What the fullest dp rank of a replica works on in one step.
struct StepShape {
  std::int64_t decodes = 0;      // sequences that get their next tokens
  std::int64_t decode_keys = 0;  // tokens that they have cached, in all
  std::int64_t prompt_tokens = 0;
  double prompt_square = 0;  // twice the pairs of a query and a key, which for one whole prompt is its length squared
  double filled = 1;         // the mean rank's tokens over the fullest's
  std::int64_t prompt_keys = 0;  // tokens that the prompts have cached, in all

  void add_chunk(std::int64_t tokens, std::int64_t cached) {
    prompt_tokens += tokens;
    prompt_keys += cached;
    prompt_square += static_cast<double>(tokens) * static_cast<double>(2 * cached + tokens);
  }
  // The cached tokens of the fewest equal prompts that have these tokens and pairs.
  double fewest_prompt_keys() const {
    const auto tokens = static_cast<double>(prompt_tokens);
    return prompt_tokens == 0 ? 0 : std::max(0.0, prompt_square / tokens - tokens) / 2;
  }

  auto operator<=>(const StepShape&) const = default;
};

struct StepTime {
  std::vector<double> stages;  // seconds in each stage of the pipeline
  double error = 0;            // the mean one to expect, as a share
};

// The memory of a whole step.
struct StepMemory {
  std::vector<MemoryUse> memories;
  Words warnings;
};

class StepSimulator {
 public:
  // The cluster and the layout are those of one replica. The step's phase and sizes are not read.
  StepSimulator(Setup replica, ModelStep step);

  // Of a deep model with no pipeline, each kind of layer is simulated twice, and the rest take what the second took.
  StepTime time_of(const StepShape& shape) const { return time_of(shape, shortened_); }
  StepTime time_of_every_layer(const StepShape& shape) const { return time_of(shape, step_.model.layers); }

  // A whole step of one phase, with its memory. `sequences` are those of each dp rank.
  Result simulated(Phase phase, std::int64_t sequences, std::int64_t tokens, std::int64_t context) const;

  const ModelStep& step() const { return step_; }

 private:
  ModelStep step_with(Phase phase, std::int64_t sequences, std::int64_t tokens, std::int64_t context) const;
  ModelStep step_with(const StepShape& shape) const;
  StepTime time_of(const StepShape& shape, const std::vector<int>& layers) const;

  Setup replica_;
  Setup roomy_;  // whether a step fits is for the scheduler to say
  ModelStep step_;
  std::vector<int> shortened_;
};

}  // namespace streamsim
