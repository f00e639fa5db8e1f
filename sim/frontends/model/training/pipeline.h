#pragma once

#include <vector>

#include "frontends/model/spec/model_step.h"

namespace streamsim {

// One chunk of layers on one micro-batch.
struct Action {
  enum Kind : std::uint8_t { forward, backward, weights };
  Kind kind;
  int chunk;
  int micro_batch;
};

// Who does what in a training step, and in which order.
class PipelinePlan {
 public:
  PipelinePlan(const ParallelSpec& parallel, int micro_batches) : parallel_(parallel), micro_batches_(micro_batches) {}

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
};

}  // namespace streamsim
