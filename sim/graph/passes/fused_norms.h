#pragma once

#include "graph/workload.h"

namespace streamsim {

// Moves each residual sum and norm that follow an all-reduce into that all-reduce. Each rank norms the rows that it has
// summed, before they are gathered, so the ranks no longer all norm every row. The two operators stay, as views.
// Returns whether there were any.
bool fuse_norms(Workload& workload);

}  // namespace streamsim
