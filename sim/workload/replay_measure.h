#pragma once

#include <vector>

#include "spec/recording.h"
#include "workload/replay_facts.h"

namespace streamsim {

Measured measure(const Recording& recording, const std::vector<Time>& offsets);

// What a replay's reader should know of how it was made.
std::vector<std::string> replay_caveats(const Recording& recording, const ReplayFacts& facts, bool prices_collectives);

}  // namespace streamsim
