#pragma once

// A training step's time and memory, scaled up from simulations of a few layers. It ranks layouts; it is never a
// result.

#include <vector>

#include "scenario/scenario.h"
#include "study/plan/coarse_step.h"

namespace streamsim {

// One entry for each kind of layer, in the order of Layer, and then the ends.
using Profile = std::vector<PartCost>;

struct StepEstimate {
  Time time;
  Bytes memory;  // on the fullest device
};

// One stage of the step. Without `replicas` it has as few as can be and no sharding, so that many layouts share it.
ModelStep one_stage(ModelStep step, bool replicas);
Profile profile_of(Scenario scenario, const ModelStep& stage);

// How far an estimate or a bound may lie above the full simulation. The tests hold them to these.
constexpr double time_margin = 1.08;
constexpr double memory_margin = 1.08;

// What no schedule avoids: a stage's own passes and its wait for the first, and the first stage's activations before
// any comes back. It spares most layouts the engine. Without `replicas` it leaves out their cost, the weights and their
// state.
StepEstimate bound_step(const ModelStep& step, const Profile& profile, bool replicas);

// Runs the coarse step on the engine.
StepEstimate estimate_step(const ModelStep& step, const Setup& setup, const Profile& with_replicas);

}  // namespace streamsim
