#pragma once

// How a model is laid over the ranks: the rules that the degrees must keep, and which layers each stage has.

#include <vector>

#include "frontends/model/spec/model_step.h"
#include "hardware/placement.h"

namespace streamsim {

// Throws a ScenarioError that names the rule that the layout breaks, and a near one that works.
void check_layout(const ModelStep& step, const Device& device);

// Where each of `chunks` stages starts, and then where the last ends.
std::vector<int> stage_bounds(const ModelStep& step, int chunks);

int micro_batch_count(const ModelStep& step);  // of a replica in a training step

// As in Megatron-LM, a training stage waits for its sends under GPipe and 1F1B, unless its chunks are interleaved.
inline bool stops_for_sends(const ParallelSpec& parallel) {
  return parallel.vpp == 1 && parallel.pipeline <= Pipeline::gpipe;
}

// Whether some collective joins data-parallel replicas, which must then step together.
bool joins_replicas(const ModelStep& step);

// Neighbouring positions (see ParallelSpec) of one stage, whose replicas have equal batches.
struct Submesh {
  Rank first = 0;
  int ranks = 1;
  std::int64_t sequences = 1;  // of one replica

  auto operator<=>(const Submesh&) const = default;
};

}  // namespace streamsim
