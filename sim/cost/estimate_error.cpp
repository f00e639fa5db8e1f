#include <algorithm>

#include "cost/collectives/backends.h"
#include "cost/kernel_model.h"
#include "cost/timing_model.h"

namespace streamsim {
namespace {

constexpr double fitted_error = 0.1;      // of a fit whose file states none
constexpr double typical_error = 0.2;     // of a typical GPU's efficiencies on a data sheet
constexpr double unmeasured_error = 0.3;  // of a kind of kernel that nobody measured for us
constexpr double roofline_error = 0.4;

bool is_weight_only(DType weights, DType arithmetic) { return bits_of(weights) < bits_of(arithmetic); }

bool is_unmeasured(const Operator& op) {
  if (const auto* matmul = std::get_if<Matmul>(&op.sizes)) return is_weight_only(matmul->weight_dtype, matmul->dtype);
  if (const auto* experts = std::get_if<Experts>(&op.sizes))
    return is_weight_only(experts->weight_dtype, experts->dtype);
  if (const auto* latent = std::get_if<LatentAttention>(&op.sizes)) return latent->top_k > 0;
  return op.kind == OpKind::linear_attention || op.kind == OpKind::mamba_scan || op.kind == OpKind::indexer;
}

}  // namespace

// The measured collectives end at a few dozen ranks, and a network differs more from site to site than a node does.
double TimingModel::error_of(const Operator& op, const Footprint& group) const {
  constexpr double network_error = 0.15;
  constexpr double measured_ranks = 64;
  constexpr double error_for_a_doubling = 0.03;
  if (is_ideal()) return roofline_error;
  if (is_unmeasured(op)) return unmeasured_error;
  const auto stated = device_.errors.find(model_for(op).name);
  const double error = stated != device_.errors.end() ? stated->second
                       : lacks_calibration(op)        ? typical_error
                                                      : fitted_error;
  if (!exchange_of(op) || group.fan[0] == group.ranks) return error;
  return std::max(error, network_error) + error_for_a_doubling * std::max(0.0, std::log2(group.ranks / measured_ranks));
}

}  // namespace streamsim
