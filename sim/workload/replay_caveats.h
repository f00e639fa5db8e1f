#pragma once

#include <string>
#include <vector>

#include "spec/recording.h"
#include "workload/replay_facts.h"

namespace streamsim {

// What a replay's reader should know of how it was made.
std::vector<std::string> replay_caveats(const Recording& recording, const ReplayFacts& facts, bool prices_collectives);

}  // namespace streamsim
