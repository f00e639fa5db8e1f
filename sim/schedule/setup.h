#pragma once

// What every source of work runs under: the devices, how operators are timed, and how they are put on streams.

#include <algorithm>

#include "cost/timing_spec.h"
#include "hardware/device.h"
#include "schedule/schedule_spec.h"

namespace streamsim {

struct Setup {
  Cluster cluster;
  TimingSpec timing;
  ScheduleSpec schedule;

  Bytes memory_cap() const {
    return std::min(cluster.device.capacity, schedule.memory_cap.value_or(cluster.device.capacity));
  }
};

}  // namespace streamsim
