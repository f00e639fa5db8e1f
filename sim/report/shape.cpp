#include "report/shape.h"

#include <fmt/core.h>

#include "core/overloaded.h"
#include "core/text.h"

namespace streamsim {
namespace {

std::string shape_of(const Matmul& product) {
  return fmt::format("{}m {}, n {}, k {}, {}", product.batch > 1 ? fmt::format("batch {}, ", product.batch) : "",
                     product.m, product.n, product.k, name_of(product.dtype));
}

std::string shape_of(const std::vector<Sequences>& sequences) {
  if (sequences.size() != 1) return counted(query_tokens(sequences), "query token");
  return fmt::format("batch {}, q {}, kv {}", sequences[0].count, sequences[0].q_len, sequences[0].kv_len);
}

}  // namespace

std::string shape_of(const TaskGraph& graph, TaskId task) {
  const Operator& op = graph.op(task);
  const auto of_output = [&](const auto&) -> std::string {
    if (op.outputs.empty()) return "";
    const TensorType& type = graph.workload().blocks[graph.call(task).block].type(op.outputs.front());
    return type.opaque() ? "" : fmt::format("{}, {}", describe(type.shape), name_of(type.dtype));
  };
  return std::visit(
      Overloaded{
          [](const Matmul& product) { return shape_of(product); },
          [](const Attention& attention) {
            return fmt::format("{}, heads {}/{} of {}, {}", shape_of(attention.sequences), attention.heads,
                               attention.kv_heads, attention.head_dim, name_of(attention.dtype));
          },
          [](const LatentAttention& attention) {
            return fmt::format("{}, heads {}, {}", shape_of(attention.sequences), attention.heads,
                               name_of(attention.dtype));
          },
          [](const Experts& experts) {
            return fmt::format("{} to {} of {} experts, {} x {}, {}", counted(experts.tokens, "token"), experts.top_k,
                               experts.experts, experts.hidden, experts.intermediate, name_of(experts.dtype));
          },
          [](const Transfer& transfer) { return to_text(transfer.bytes); },
          [](const FusedMatmul& fused) { return shape_of(fused.matmul) + ", with " + to_text(fused.transfer.bytes); },
          of_output},
      op.sizes);
}

}  // namespace streamsim
