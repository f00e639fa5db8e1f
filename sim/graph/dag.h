#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace streamsim {

// Dependencies among numbered vertices. The one home of Boost.Graph, which is slow to compile.
class Dag {
 public:
  using Vertex = std::uint32_t;
  using Edge = std::pair<Vertex, Vertex>;  // the first comes before the second

  Dag() = default;
  Dag(std::size_t vertices, const std::vector<Edge>& edges);

  std::span<const Vertex> predecessors(Vertex vertex) const;
  std::span<const Vertex> successors(Vertex vertex) const;

  struct Ordering {
    std::vector<Vertex> order;  // by number, except that a vertex is moved up before the first that needs it
    std::vector<Vertex> cycle;  // if there is one: each needs the next, and the last needs the first
  };
  Ordering sort() const;

 private:
  struct Storage;
  std::shared_ptr<const Storage> storage_;
};

}  // namespace streamsim
