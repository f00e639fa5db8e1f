#pragma once

// What the models of dense and grouped matrix products share.
#include <algorithm>
#include <cmath>

#include "cost/estimate.h"

namespace streamsim {

constexpr double element_bytes(DType dtype) { return bits_of(dtype) / 8.0; }

// Two activities that overlap, though not perfectly. It tends to the longer as `sharpness` grows.
inline double overlapped(double a, double b, double sharpness) {
  const double longer = std::max(a, b);
  return longer == 0 ? 0 : longer * std::pow(1 + std::pow(std::min(a, b) / longer, sharpness), 1 / sharpness);
}

// The share of a working set that comes from DRAM, when about `reach` of the L2 cache can keep it.
inline double l2_misses(double bytes, double reach, const Device& device) {
  const double fits = reach * device.l2.real() / bytes;
  return 1 / (1 + fits * fits * fits * fits);
}

// No kernel beats the matrix peak, nor the memory bandwidth on what one L2 cannot hold.
inline double physical_limit(const Work& work, const Device& device) {
  const Roofline peak = Roofline::at_peak(work, device);
  return std::max(peak.matrix, peak.memory - device.l2.real() / device.memory_bandwidth.per_second);
}

}  // namespace streamsim
