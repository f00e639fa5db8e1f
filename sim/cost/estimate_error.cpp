#include <fmt/core.h>

#include <algorithm>

#include "cost/collectives/backends.h"
#include "cost/collectives/measured_range.h"
#include "cost/kernel_model.h"
#include "cost/timing_model.h"

namespace streamsim {
namespace {

constexpr double fitted_error = 0.1;      // of a fit whose file states none
constexpr double typical_error = 0.2;     // of a typical GPU's efficiencies on a data sheet
constexpr double unmeasured_error = 0.3;  // of a kind of kernel that nobody measured for us
constexpr double roofline_error = 0.4;

constexpr double sibling_error = 0.15;  // of a stack's factors on a device like the one that they were measured on

// A calibration rests on bf16 and fp8 kernels, and block scales change those little.
bool is_calibrated(KernelFormat format) { return format <= KernelFormat::fp8_block; }

template <class Product>
std::string format_in_words(const Product& product, std::string_view noun) {
  const bool is_weight_only = bits_of(product.weight_dtype) < bits_of(product.dtype);
  return fmt::format("{}{} {}", is_weight_only ? "weight-only " : "", name_of(product.weight_dtype), noun);
}

bool is_unmeasured_kind(const Operator& op) {
  if (const auto* latent = std::get_if<LatentAttention>(&op.sizes)) return latent->top_k > 0;
  return op.kind == OpKind::linear_attention || op.kind == OpKind::mamba_scan || op.kind == OpKind::indexer;
}

}  // namespace

std::string TimingModel::unmeasured_format(const Operator& op) const {
  if (is_ideal() || is_calibrated(format_of(model_for(op), op.sizes)) || kernels_of(op).is_exact) return "";
  if (const auto* experts = std::get_if<Experts>(&op.sizes)) return format_in_words(*experts, "experts");
  const auto* fused = std::get_if<FusedMatmul>(&op.sizes);
  return format_in_words(fused ? fused->matmul : std::get<Matmul>(op.sizes), "matmuls");
}

double TimingModel::kernel_error(const Operator& op) const {
  const KernelModel& model = model_for(op);
  const auto stated = device_.errors.find(model.name);
  const bool is_fitted = device_.calibration.contains(model.name);
  const double own = stated != device_.errors.end() ? stated->second : is_fitted ? fitted_error : typical_error;
  const StackChoice choice = kernels_of(op);
  if (!choice.is_exact) {
    const KernelFormat format = format_of(model, op.sizes);
    const bool is_shared =
        model.by_stack.empty() || (&model == &matmul_model && format == KernelFormat::bf16);  // cuBLAS
    const bool runs_other_kernels = !is_shared && !stack().name.empty() && stack().name != reference_stack;
    const bool differs = runs_other_kernels || format == KernelFormat::fp8_block;
    return differs ? std::max(own, unmeasured_error) : own;
  }
  const double measured = choice.kernels->error.value_or(std::max(own, fitted_error));
  if (choice.origin == StackChoice::device) return measured;
  if (choice.origin == StackChoice::like) return std::max({measured, own, sibling_error});
  return is_fitted ? std::max(measured, own) : std::hypot(measured, own);
}

// The measured collectives end at a few dozen ranks, and a network differs more from site to site than a node does.
double TimingModel::error_of(const Operator& op, const Footprint& group) const {
  constexpr double network_error = 0.15;
  constexpr double measured_ranks = 64;
  constexpr double error_for_a_doubling = 0.03;
  if (is_ideal()) return roofline_error;
  if (is_unmeasured_kind(op) || !unmeasured_format(op).empty()) return unmeasured_error;
  const bool is_extrapolated = !beyond_measured_range(op, group, device_).empty();
  const double error = std::max(kernel_error(op), is_extrapolated ? typical_error : 0);
  if (!exchange_of(op) || !group.leaves_node()) return error;
  const double measured = device_.measured_range.network.value_or(MeasuredRange{}).error.value_or(0);
  return std::max({error, network_error, measured}) +
         error_for_a_doubling * std::max(0.0, std::log2(group.ranks / measured_ranks));
}

}  // namespace streamsim
