#pragma once

#include <string>
#include <vector>

#include "frontends/replay/kineto/recording.h"
#include "frontends/replay/replay_facts.h"

namespace streamsim {

// What a replay's reader should know of how it was made.
std::vector<std::string> replay_caveats(const Recording& recording, const ReplayFacts& facts, bool prices_collectives);

}  // namespace streamsim
