#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "graph/passes/kernel_order.h"
#include "graph/passes/loop_nest.h"
#include "graph/workload.h"

namespace streamsim {

// The loops of each kernel, and whether those of two kernels can become one.
class KernelBodies {
 public:
  // Nests that run as one. A kernel has several such sections where an operator treats its inputs apart.
  struct Section {
    std::int64_t kept = 1;
    std::int64_t reduced = 0;  // 0 while all its nests are pointwise
    std::vector<std::size_t> nests;
  };

  struct Body {
    std::vector<Section> sections;  // none for an operator that stays whole
    int reorders = 0;
  };

  KernelBodies(const Graph& graph, const std::vector<bool>& may_fuse);

  const Body& of(OpIndex kernel) const { return bodies_[kernel]; }
  std::vector<Access> accesses_of(OpIndex op) const;                    // without their terms
  TensorId slice_of(TensorId tensor) const { return slices_[tensor]; }  // the same for all views of the same elements

  // Works out the body of two kernels together, which keep() then gives to the first. undo() restores the loops.
  std::optional<Obstacle> try_together(OpIndex a, OpIndex b, bool may_reorder);
  void keep(OpIndex kernel);
  void undo();

 private:
  struct Contact {
    bool touches = false;
    bool depends = false;
    bool shares = false;
    std::optional<Obstacle> clash;  // of a dependency
    Obstacle apart = Obstacle::nothing_shared;
    std::optional<std::pair<Access, Access>> to_match;
  };

  void find_slices(const Operator& op, std::map<std::tuple<TensorId, Shape, Shape, std::int64_t>, TensorId>& known);
  Contact contact(const Section& a, const Section& b) const;
  void note(const Access& a, const Access& b, std::int64_t reduced, Contact& contact) const;
  bool reorder_to_fit(const Section& a, const Section& b, const Contact& found);
  bool permute_to_match(const Section& section, Access moved, const Access& fixed, std::int64_t reduced);
  void undo_to(std::size_t size);

  const Graph& graph_;
  std::vector<TensorId> slices_;
  std::vector<LoopNest> nests_;
  std::vector<OpIndex> owners_;  // by nest, ascending
  std::vector<Body> bodies_;
  Body trial_;
  std::vector<std::pair<std::size_t, LoopNest>> before_trial_;
};

}  // namespace streamsim
