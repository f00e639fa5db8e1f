#pragma once

// Matches the comm kernels of several ranks' traces into collectives, and aligns the traces' clocks by them.

#include <vector>

#include "frontends/replay/kineto/recording.h"

namespace streamsim {

// A comm kernel, and the index of its device.
struct GroupMember {
  std::size_t device;
  const DeviceEvent* event;
};

struct MatchedCollectives {
  std::vector<std::vector<GroupMember>> collectives;  // each as it ran on several devices
  std::vector<Time> offsets;  // by file: added to its times, they give one clock that starts at 0
};

// The kernels of a group that have one sequence number are one collective. Without such numbers the n-th kernel on each
// device is, if they end together once the clocks are aligned.
MatchedCollectives match_collectives(const Recording& recording);

}  // namespace streamsim
