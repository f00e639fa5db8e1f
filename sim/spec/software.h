#pragma once

#include <string>
#include <vector>

#include "graph/sizes.h"
#include "spec/schedule_spec.h"

namespace streamsim {

// What differs between stacks. The defaults are the measured kernels as they are, with no host.
struct Software {
  std::string name;
  std::string description;
  bool fused_attention = true;
  bool fused_activation = false;  // a gated MLP's activation and product are one kernel
  Backend all_reduce = Backend::nccl;
  std::vector<Rewrite> overlap;
  DType gradients = DType::fp32;  // as they are accumulated and reduced

  // The ideal estimator leaves these out.
  Time host_time;               // of a step
  double collective_speed = 1;  // against nccl-tests, whose ranks arrive together
  double attention_speed = 1;   // of its fused attention, against the measured kernels
  double pointwise_passes = 1;  // how many times the least traffic its pointwise kernels move
};

}  // namespace streamsim
