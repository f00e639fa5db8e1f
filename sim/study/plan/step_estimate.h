#pragma once

// A training step's time and memory, scaled up from simulations of a few layers. It ranks layouts; it is never a
// result.

#include <vector>

#include "scenario/scenario.h"

namespace streamsim {

// Of one layer, or of the embedding and the loss together.
struct PartCost {
  double micro_batch_s = 0;  // forward and backward
  double step_s = 0;         // paid once: the optimiser, and gradients whose exchange is not hidden
  double state_bytes = 0;
  double activation_bytes = 0;    // for each micro-batch in flight
  double own_gradient_bytes = 0;  // those that the rank updates, which DualPipe sums with its mirror
};

// One entry for each kind of layer, in the order of Layer, and then the ends.
using Profile = std::vector<PartCost>;

struct StepEstimate {
  Time time;
  Bytes memory;  // on the fullest device
};

// One stage of the step. Without `replicas` it has as few as can be and no sharding, so that many layouts share it.
ModelStep one_stage(ModelStep step, bool replicas);
Profile profile_of(Scenario scenario, const ModelStep& stage);

// A profile that was taken without replicas leaves out what they cost, and the estimate is then optimistic.
StepEstimate estimate_step(const ModelStep& step, const Device& device, const Profile& profile, bool replicas);

}  // namespace streamsim
