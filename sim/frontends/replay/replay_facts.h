#pragma once

// What a replay reports besides its timeline: what the trace measured, and how its dependencies were found.

#include <cstdint>
#include <string>
#include <vector>

#include "frontends/replay/replay_measured.h"

namespace streamsim {

struct Dependencies {
  std::int64_t recorded = 0;
  std::int64_t inferred = 0;
};

struct ReplayFacts {
  Measured measured;
  std::vector<MeasuredStep> steps;
  Diagnosis diagnosis;
  std::vector<const DeviceEvent*> events;  // by task; null for the host's
  Dependencies stream_order;
  Dependencies launches;
  Dependencies stream_waits;
  Dependencies host_waits;
  std::int64_t comm_kernels = 0;
  std::int64_t met = 0;     // of those, the ones that meet other ranks
  std::int64_t priced = 0;  // and the ones that are priced again
  Time unexplained;         // long pauses of a stream, with no cause in the trace
};

// What a replay's reader should know of how it was made.
std::vector<std::string> replay_caveats(const Recording& recording, const ReplayFacts& facts, bool prices_collectives);

}  // namespace streamsim
