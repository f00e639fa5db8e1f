#pragma once

#include <cstdint>
#include <vector>

#include "graph/task_graph.h"

namespace streamsim {

// Ranks that are in all the same placements, and so can share a program. `splits` parts them further.
std::vector<Ranks> rank_classes(const std::vector<Placement>& placements, int devices,
                                const std::vector<Ranks>& splits = {});

// Which ranks are simulated as one.
struct Folding {
  std::vector<int> simulated_as;  // by rank. The sets are numbered by their lowest ranks
  bool is_guess = false;          // ranks of one set may receive from ranks of different sets
};

// Joins the ranks that do the same work among the same neighbours.
//
// One short node makes every rank of a ring different, by its distance from that node, though the slow link out of
// each node mostly hides what lies behind it. So where more than `guess_above` instances would be left, ranks are
// joined that look alike for a node's length upstream. The engine checks that guess against each timeline.
Folding fold_ranks(const TaskGraph& graph, const Cluster& cluster, const std::vector<Ranks>& classes,
                   std::int64_t guess_above);

void sort_and_drop_repeats(std::vector<int>& values);

}  // namespace streamsim
