#pragma once

// Runs two passes of different micro-batches as one, so that the kernels of each hide the collectives of the other.
// This is Megatron's 1F1B all-to-all overlap, and the pairs of DualPipe.

#include <cstdint>
#include <vector>

#include "graph/workload.h"

namespace streamsim {

// Two passes whose calls follow one another: [first, second) and [second, end).
struct PassPair {
  std::uint32_t first;
  std::uint32_t second;
  std::uint32_t end;
};

// Reorders the calls of each pair so that the passes take turns, one collective at a time.
void interleave_passes(Workload& workload, const std::vector<PassPair>& pairs);

}  // namespace streamsim
