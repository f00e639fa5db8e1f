#pragma once

#include "frontends/model/spec/model_step.h"
#include "hardware/device.h"

namespace streamsim {

// The matrix arithmetic that a step asks for, whatever its layout copies, pads or runs again.
struct ModelFlops {
  double count = 0;    // in training, three times the forward pass's
  double seconds = 0;  // on one device at the peak of the precision, or at its own for work in a faster format
};

ModelFlops model_flops(const ModelStep& step, const Cluster& cluster);

}  // namespace streamsim
