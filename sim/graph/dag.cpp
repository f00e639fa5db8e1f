#include "graph/dag.h"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/depth_first_search.hpp>

namespace streamsim {
namespace {

using Rows = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                boost::no_property, Dag::Vertex, std::size_t>;

std::span<const Dag::Vertex> neighbours(const Rows& rows, Dag::Vertex vertex) {
  const auto [first, last] = adjacent_vertices(vertex, rows);
  return {first, last};
}

struct Sorter : boost::default_dfs_visitor {
  Dag::Ordering* result;
  std::vector<Dag::Vertex>* path;

  void discover_vertex(Dag::Vertex vertex, const Rows& /*rows*/) const { path->push_back(vertex); }

  void finish_vertex(Dag::Vertex vertex, const Rows& /*rows*/) const {
    path->pop_back();
    result->order.push_back(vertex);
  }

  void back_edge(Rows::edge_descriptor edge, const Rows& rows) const {
    if (result->cycle.empty()) result->cycle.assign(std::ranges::find(*path, target(edge, rows)), path->end());
  }
};

}  // namespace

// Two directed graphs, not one bidirectional: only out-neighbours lie side by side, ready to be a span.
struct Dag::Storage {
  Rows forward;
  Rows backward;
};

Dag::Dag(std::size_t vertices, const std::vector<Edge>& edges) {
  std::vector<Edge> reversed = edges;
  for (Edge& edge : reversed) std::swap(edge.first, edge.second);
  const auto rows = [&](const std::vector<Edge>& list) {
    return Rows(boost::edges_are_unsorted_multi_pass, list.begin(), list.end(), static_cast<Vertex>(vertices));
  };
  storage_ = std::make_shared<const Storage>(Storage{rows(edges), rows(reversed)});
}

std::span<const Dag::Vertex> Dag::predecessors(Vertex vertex) const { return neighbours(storage_->backward, vertex); }

std::span<const Dag::Vertex> Dag::successors(Vertex vertex) const { return neighbours(storage_->forward, vertex); }

Dag::Ordering Dag::sort() const {
  const Rows& rows = storage_->backward;
  Ordering result;
  std::vector<Vertex> path;
  std::vector<boost::default_color_type> colours(num_vertices(rows));
  boost::depth_first_search(rows, Sorter{{}, &result, &path}, colours.data());
  return result;
}

}  // namespace streamsim
