#pragma once

// Pipeline schedules: the order in which each stage runs the passes of its micro-batches.

#include <vector>

#include "frontends/model/spec/model_step.h"

namespace streamsim {

// One chunk of layers on one micro-batch.
struct Action {
  enum Kind : std::uint8_t { forward, backward, weights };
  Kind kind;
  int chunk;
  int micro_batch;
  bool is_paired = false;  // with the next action of its stage
};

// Who does what in a training step, and in which order.
class PipelinePlan {
 public:
  PipelinePlan(const ParallelSpec& parallel, int micro_batches, bool pairs = false)
      : parallel_(parallel), micro_batches_(micro_batches), pairs_(pairs) {}

  int chunks() const { return parallel_.pp * parallel_.vpp; }
  int stage_of(int chunk, int micro_batch) const;
  bool splits_backward() const {
    return parallel_.pipeline == Pipeline::zero_bubble || parallel_.pipeline == Pipeline::dualpipe;
  }

  std::vector<Action> actions_of(int stage) const;
  std::vector<Action> all_actions() const;  // each stage's in its own order, and each after those that it needs

 private:
  std::vector<Action> one_direction(int stage) const;
  std::vector<Action> both_directions(int stage) const;

  const ParallelSpec& parallel_;
  int micro_batches_;
  bool pairs_;  // a forward pass and a backward one run as one, where the schedule has them in turn
};

}  // namespace streamsim
