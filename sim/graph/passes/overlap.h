#pragma once

#include "graph/workload.h"

namespace streamsim {

// Each returns whether it found anything to rewrite.

// Cuts each matmul and the collective that it feeds, or that feeds it, into `count` pieces of rows.
bool cut_into_chunks(Workload& workload, int count);

// Makes one kernel of each matmul and the all-reduce or reduce-scatter that it feeds, or the all-gather that feeds it.
bool fuse_collectives(Workload& workload, bool only_all_reduces = false);

}  // namespace streamsim
