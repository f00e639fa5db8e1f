#pragma once

// A Chakra trace has dependencies but no order of launches, and a stream needs one. This finds the order in which
// ASTRA-sim issues the nodes: whenever a stream is free, it takes the ready node with the lowest id.

#include <cstdint>
#include <vector>

#include "core/units.h"
#include "graph/dag.h"

namespace streamsim {

struct StreamClaim {
  std::uint64_t id = 0;
  Time duration;
  std::vector<std::uint32_t> streams;  // numbered across all ranks; a collective holds one on each of its own
};

// The vertices of an acyclic graph, by the time at which they start.
std::vector<Dag::Vertex> issue_order(const Dag& dag, const std::vector<StreamClaim>& claims, std::size_t streams);

}  // namespace streamsim
