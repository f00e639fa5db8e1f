#pragma once

#include <vector>

#include "spec/recording.h"
#include "workload/replay_facts.h"

namespace streamsim {

Measured measure(const Recording& recording, const std::vector<Time>& offsets);

}  // namespace streamsim
