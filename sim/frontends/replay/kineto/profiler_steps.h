#pragma once

// Splits a trace at the steps that the profiler marks on the host.

#include <span>
#include <vector>

#include "frontends/replay/kineto/recording.h"

namespace streamsim {

struct StepMark {
  Time start;
  Time end;
  int number = 0;
};

// Gives each event of these devices, which are of the last file, the step in which it was launched. The device may run
// it much later. Adds those steps to the recording's.
void assign_steps(std::vector<StepMark> marks, std::span<RecordedDevice> devices, Recording& recording);

// Leaves what one step launched, with each file's times counted from the first of that.
void keep_step(Recording& recording, ProfilerStep step);

}  // namespace streamsim
