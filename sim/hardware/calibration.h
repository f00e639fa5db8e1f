#pragma once

namespace streamsim {

// How near a device's kernels come to its data sheet. Times are in seconds.
struct Calibration {
  double launch = 2.5e-6;
  double matrix_efficiency = 0.72;
  double attention_efficiency = 0.55;
  double vector_efficiency = 0.5;
  double memory_efficiency = 0.85;
  double collective_launch = 8e-6;
  double link_efficiency = 0.8;
  double comm_sms = 16;
  double overlap_slowdown = 1.05;
};

}  // namespace streamsim
