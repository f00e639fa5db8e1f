#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "frontends/replay/kineto/recording.h"
#include "frontends/replay/replay_facts.h"

namespace streamsim {

// An event of a device, or a stretch of its host's time.
struct ReplayStep {
  const DeviceEvent* event = nullptr;  // none for the host
  Time duration;
  Time lead;             // from when all that it follows has ended, to its start
  int lane = 0;          // above 0 where it ran beside another event of its stream
  bool is_sync = false;  // the host returns from a wait for the device
  boost::container::small_vector<int, 2> follows;
};

// Steps in launch order which, each started as soon as it can be, give the recorded times.
// `offset` is added to the times of the device's file. The dependencies are counted in `facts`.
std::vector<ReplayStep> rebuild(const Recording& recording, const RecordedDevice& device, Time offset,
                                ReplayFacts& facts);

}  // namespace streamsim
