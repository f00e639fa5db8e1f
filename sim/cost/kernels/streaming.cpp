// Pointwise kernels, reductions, and any other kernel that is given by its work.
#include <algorithm>
#include <cmath>

#include "cost/kernel_model.h"

namespace streamsim {
namespace pointwise {
namespace {

enum Name : std::uint8_t { launch, memory, cache, vector, matrix };

constexpr auto parameters = std::to_array<Parameter>({
    {"launch", Parameter::seconds, 2e-6, 0.1e-6, 200e-6, "the shortest kernel, back to back with others"},
    {"memory", Parameter::number, 0.87, 0.02, 1, "share of the memory bandwidth that a long kernel reaches"},
    {"cache", Parameter::number, 1.5, 1, 8, "how much faster a kernel streams data that fits in L2"},
    {"vector", Parameter::number, 0.6, 0.02, 1, "share of the vector peak"},
    {"matrix", Parameter::number, 0.65, 0.02, 1, "share of the matrix peak, for a custom kernel"},
});

Estimate estimate(const Query& query, const Fit& fit) {
  constexpr double bytes_that_fill_an_sm = 32 * 1024;
  const double bytes = query.work.traffic().real();
  // What the kernel before it wrote is likely still in L2, if both fit in one half of it.
  const double cached = bytes > 0 ? std::pow(std::min(1.0, query.device.l2.real() / 2 / bytes), 2) : 0;
  Roofline times = Roofline::at_peak(query.work, query.device);
  const double dram = times.memory * (1 - cached) / fit[memory];
  times.memory = dram + times.memory * cached / fit[memory] / fit[cache];
  times.vector /= fit[vector];
  times.matrix /= fit[matrix];
  const double total = fit[launch] + times.longest();
  const double occupancy =
      times.bound() == Bound::memory ? std::min(1.0, bytes / bytes_that_fill_an_sm / query.device.sms) : 1;
  return {total,
          times.longest() < fit[launch] ? Bound::latency : times.bound(),
          {.sms = occupancy * times.longest() / total, .memory = dram / total}};
}

}  // namespace
}  // namespace pointwise

const KernelModel streaming_model{"streaming", pointwise::parameters, pointwise::estimate};

}  // namespace streamsim
