#pragma once

#include <vector>

#include "frontends/replay/kineto/recording.h"
#include "frontends/replay/replay_facts.h"

namespace streamsim {

Measured measure(const Recording& recording, const std::vector<Time>& offsets);

}  // namespace streamsim
