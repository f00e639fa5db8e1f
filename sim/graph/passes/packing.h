#pragma once

#include "graph/workload.h"

namespace streamsim {

// Turns each collective with several inputs into NAME.pack, the collective on that one buffer, and NAME.unpack.
void pack_collectives(Workload& workload);

}  // namespace streamsim
