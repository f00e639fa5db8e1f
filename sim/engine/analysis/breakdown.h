#pragma once

// Where one rank's time went, and how much work it did.

#include <cstdint>
#include <map>

#include "engine/timeline.h"

namespace streamsim {

struct Breakdown {
  Time compute;  // in which any compute operator runs
  Time comm;
  Time overlapped;
  Time exposed_comm;
  Time idle;
  std::map<Channel, Time> exposed_by_channel;  // these may overlap each other
  Time host_bound;                             // the part of `idle` in which the device waits for the host
};

struct Totals {
  std::int64_t kernels = 0;  // views are not kernels
  double flops = 0;
  Bytes hbm_bytes;
  std::int64_t kernels_saved = 0;  // these three by fusion
  Bytes bytes_saved;
  std::int64_t loop_reorders = 0;
};

Breakdown breakdown_on(const Job& job, const Timeline& timeline, int rank);
Totals totals_on(const Job& job, const Timeline& timeline, int rank);

}  // namespace streamsim
