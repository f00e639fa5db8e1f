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

// The n-th kernel of a group on each device is one collective, if they end together once the clocks are aligned.
MatchedCollectives match_collectives(const Recording& recording);

}  // namespace streamsim
