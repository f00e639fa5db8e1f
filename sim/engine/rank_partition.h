#pragma once

// Decides which ranks are equal, by colour refinement. rank_folding.h has an example, and indexes the answer for the
// engine.

#include <cstdint>
#include <vector>

#include "graph/task_graph.h"

namespace streamsim {

// Ranks that are in all the same placements, and so can share a program. Each of `splits` is kept apart too.
std::vector<Ranks> rank_classes(const std::vector<Placement>& placements, int devices,
                                const std::vector<Ranks>& splits = {});

// Which ranks are simulated as one.
struct Folding {
  std::vector<int> simulated_as;  // by rank. The sets are numbered by their lowest ranks
  bool is_guess = false;          // ranks of one set may receive from ranks of different sets
};

// Joins the ranks that do the same work among the same neighbours.
//
// In a ring of 500 ranks on nodes of 8, the last node has only 4. Each rank is at its own distance from that node, so
// no two are provably equal. Their times mostly are, because the slow link out of each node sets the pace behind it.
// So where the exact folding has more than `guess_above` instances, this guesses that ranks are equal if their senders
// look alike for a node's length upstream. The engine checks the guess on every timeline, and undoes a wrong one.
Folding fold_ranks(const TaskGraph& graph, const Cluster& cluster, const std::vector<Ranks>& classes,
                   std::int64_t guess_above);

void sort_and_drop_repeats(std::vector<int>& values);

}  // namespace streamsim
