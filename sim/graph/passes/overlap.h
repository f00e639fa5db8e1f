#pragma once

#include "graph/workload.h"

namespace streamsim {

// Each returns whether it found anything to rewrite.

// Cuts each matmul and the collective that it feeds, or that feeds it, into `count` pieces of rows.
bool cut_into_chunks(Workload& workload, int count);

// Makes one matmul_all_reduce of each matmul and the all-reduce that it feeds.
bool fuse_collectives(Workload& workload);

}  // namespace streamsim
