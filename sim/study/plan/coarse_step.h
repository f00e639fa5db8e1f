#pragma once

// A training step as a small graph for the engine: one rank for each stage, and one operator for each pass of a chunk.
// The order is the pipeline's own, and the transfers between stages are priced as in a full simulation.

#include <vector>

#include "frontends/model/spec/model_step.h"
#include "graph/workload.h"
#include "hardware/device.h"

namespace streamsim {

// Of a layer, of a chunk, or of the embedding and the loss together.
struct PartCost {
  double micro_batch_s = 0;  // forward and backward
  double stall_s = 0;        // more of that, waiting for the host or for the replicas, which both can use a bubble
  double step_s = 0;         // paid once: the optimiser, and gradients whose exchange is not hidden
  double state_bytes = 0;
  double activation_bytes = 0;    // for each micro-batch in flight
  double own_gradient_bytes = 0;  // those that the rank updates, which DualPipe sums with its mirror

  void add(const PartCost& part, double times = 1);
};

// The gradients of the inputs, those of the weights and a recomputation each take as long as the forward pass.
inline double forward_share(const ModelStep& step) {
  return step.workload.recompute == Recompute::full ? 0.25 : 1.0 / 3;
}

// By stage, the sum of the chunks that it holds.
std::vector<PartCost> stage_costs(const ParallelSpec& parallel, const std::vector<PartCost>& chunks);

Workload coarse_step(const ModelStep& step, const Device& device, const std::vector<PartCost>& chunks,
                     int micro_batches);

}  // namespace streamsim
