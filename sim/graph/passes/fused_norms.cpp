#include "graph/passes/fused_norms.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

namespace streamsim {
namespace {

class NormFusion {
 public:
  explicit NormFusion(Workload& workload) : workload_(workload), calls_of_(workload.blocks.size()) {
    for (const Call& call : workload.calls) calls_of_[call.block].push_back(&call);
  }

  bool run() {
    bool changed = false;
    for (std::size_t block = 0; block < workload_.blocks.size(); ++block)
      for (Operator& op : workload_.blocks[block].operators)
        if ((op.kind == OpKind::rms_norm || op.kind == OpKind::layer_norm) && is_movable(op) && !op.inputs.empty())
          changed = fuse(block, op) || changed;
    return changed;
  }

 private:
  static bool is_movable(const Operator& op) { return !op.time && op.stream.empty() && !op.in_place; }

  Operator* producer_of(std::size_t block, TensorId tensor) {
    for (Operator& op : workload_.blocks[block].operators)
      if (std::ranges::count(op.outputs, tensor) > 0) return &op;
    return nullptr;
  }

  bool is_plain_all_reduce(const Operator* op) const {
    return op != nullptr && op->kind == OpKind::all_reduce && std::holds_alternative<Transfer>(op->sizes) &&
           !op->time && op->outputs.size() == 1 && workload_.placements[op->placement].groups().front().size() > 1;
  }

  // The all-reduces that make this tensor. None, unless one does in every call that feeds it.
  std::set<Operator*> all_reduces_into(std::size_t block, TensorId tensor) {
    std::set<Operator*> found;
    if (Operator* inside = producer_of(block, tensor)) return is_plain_all_reduce(inside) ? std::set{inside} : found;
    for (const Call* call : calls_of_[block]) {
      const auto binding = std::ranges::find(call->bindings, tensor, &Binding::input);
      if (binding == call->bindings.end()) continue;  // the first call, of which the others are repeats
      Operator* before = producer_of(workload_.calls[binding->call].block, binding->output);
      if (!is_plain_all_reduce(before)) return {};
      found.insert(before);
    }
    return found;
  }

  // The all-reduce must have all the rows, and the other terms of the sum must be there before it starts.
  bool could_carry(std::size_t block, TensorId reduced, const Operator* sum, const Operator& norm) {
    const Graph& graph = workload_.blocks[block];
    const Operator* all_reduce = producer_of(block, reduced);
    const auto comes_later = [&](TensorId term) {
      const Operator* maker = producer_of(block, term);
      return term != reduced && maker != nullptr && (all_reduce == nullptr || maker > all_reduce);
    };
    return graph.type(reduced).bytes() == graph.type(norm.inputs[0]).bytes() &&
           (sum == nullptr || std::ranges::none_of(sum->inputs, comes_later));
  }

  bool fuse(std::size_t block, Operator& norm) {
    Operator* sum = producer_of(block, norm.inputs[0]);
    if (sum && (sum->kind != OpKind::add || !is_movable(*sum))) sum = nullptr;
    for (const TensorId input : sum ? sum->inputs : Tensors{norm.inputs[0]}) {
      if (!could_carry(block, input, sum, norm)) continue;
      const std::set<Operator*> all_reduces = all_reduces_into(block, input);
      if (all_reduces.empty()) continue;
      for (Operator* each : all_reduces) std::get<Transfer>(each->sizes).norms = true;
      if (sum) make_a_view(*sum);
      make_a_view(norm);
      return true;
    }
    return false;
  }

  // Its result has a buffer of its own, and `after` keeps kernel fusion from looking through it.
  static void make_a_view(Operator& op) {
    op.kind = OpKind::reshape;
    op.sizes = Work{};
    op.after.push_back(op.inputs[0]);
  }

  Workload& workload_;
  std::vector<std::vector<const Call*>> calls_of_;  // by block
};

}  // namespace

bool fuse_norms(Workload& workload) { return NormFusion(workload).run(); }

}  // namespace streamsim
