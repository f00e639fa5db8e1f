#pragma once

#include <cstdint>
#include <vector>

#include "graph/graph.h"

namespace streamsim {

using OpIndex = std::uint32_t;

// A block's operators gathered into kernels, which stay in an order that can run. A kernel goes by one of its members.
class KernelOrder {
 public:
  static constexpr OpIndex nothing = ~OpIndex{0};

  // `transparent` marks the views that a kernel can see through.
  KernelOrder(const Graph& graph, std::vector<bool> transparent);

  OpIndex kernel_of(OpIndex op) const { return kernel_[op]; }
  const std::vector<OpIndex>& members(OpIndex kernel) const { return members_[kernel]; }  // in the written order
  OpIndex source_of(TensorId tensor) const { return source_[tensor]; }  // who made its data, through views
  std::size_t distance(OpIndex a, OpIndex b) const;
  std::vector<OpIndex> kernels() const;

  // Makes `b` part of `a`. Returns false, and changes nothing, where some other operator must run between them.
  bool join(OpIndex a, OpIndex b);

 private:
  void order_around_overwrites();
  bool is_view_of(OpIndex op, OpIndex kernel) const;

  const Graph& graph_;
  std::vector<bool> transparent_;
  std::vector<OpIndex> source_;
  std::vector<std::vector<OpIndex>> successors_;  // by operator
  std::vector<OpIndex> kernel_;
  std::vector<std::vector<OpIndex>> members_;
  std::vector<OpIndex> slots_;  // kernels in order, with gaps
  std::vector<std::size_t> slot_of_;
};

}  // namespace streamsim
