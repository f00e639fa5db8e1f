// The time that the CPU spends around the kernels. TimingModel::host() has the one that applies to a run.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/units.h"

namespace streamsim {

struct HostModel {
  Time per_step;
  Time per_sequence;     // that a step of inference samples a token for
  Time per_eager_layer;  // to launch its kernels one by one
  Time per_request;      // between the client and the scheduler

  Time between_steps(std::int64_t sampled_sequences) const { return per_step + per_sequence.times(sampled_sequences); }

  // A step that is not replayed from a CUDA graph lasts at least as long as the host takes to launch it.
  Time eager_step(Time kernels, std::int64_t layers) const { return std::max(kernels, per_eager_layer.times(layers)); }
};

}  // namespace streamsim
