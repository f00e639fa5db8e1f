#include "cost/timing_model.h"

#include <utility>

#include "cost/kernel_model.h"
#include "cost/registry.h"

namespace streamsim {

// The ideal estimator runs at data-sheet peaks, so it leaves the software out.
TimingModel::TimingModel(Device device, TimingSpec spec, const SoftwareTiming& software)
    : device_(std::move(device)), spec_(std::move(spec)), software_(is_ideal() ? SoftwareTiming{} : software) {}

Cost TimingModel::kernel_cost(const Operator& op, const Work& work, const Footprint& group,
                              const CostOptions& options) const {
  const Estimate estimate = (is_ideal() ? ideal_estimate : calibrated_estimate)({op, work, device_, group, options});
  const char* name = is_ideal() ? "ideal" : lacks_calibration(op) ? "typical" : "calibrated";
  return {from_seconds(estimate.seconds), estimate.bound, name, work, estimate.demand};
}

Cost TimingModel::operator_cost(const Operator& op, const Work& work, const Footprint& group,
                                const CostOptions& options) const {
  Cost cost = kernel_cost(op, work, group, options);
  cost.duration = cost.duration.scaled(op.passes / speed_of(op));
  cost.work = cost.work.scaled(op.passes);
  return cost;
}

// The share of a burst's matrix speed that is left at the power limit.
double TimingModel::sustained_share(bool narrow) const {
  if (is_ideal()) return 1;
  return narrow ? device_.sustained_fp8 : device_.sustained;
}

// Against the estimate. In training, the power limit slows every kernel that runs on the tensor cores.
double TimingModel::speed_of(const Operator& op) const {
  if (op.about().role == Role::comm) return software_.collective_speed;
  if (op.tags.has(Tag::staging)) return 1;
  const double clock = software_.trains ? sustained_share(op.tags.has(Tag::narrow_input)) : 1;
  switch (op.about().family) {
    case Family::attention:
    case Family::latent_attention: return clock * software_.attention_speed;
    case Family::matmul:
    case Family::experts:
    case Family::fused: return clock;
    default: return 1 / software_.pointwise_passes;
  }
}

// In a server, it slows only the kernels that are bound by real arithmetic, and not by the padding of their tiles.
double TimingModel::served_seconds(const Cost& cost) const {
  const bool draws_power =
      cost.bound == Bound::matrix && Roofline::at_peak(cost.work, device_).bound() == Bound::matrix;
  return seconds(cost.duration) / (draws_power ? sustained_share(software_.narrow_activations) : 1);
}

bool TimingModel::lacks_calibration(const Operator& op) const {
  return !is_ideal() && !device_.calibration.contains(model_for(op).name);
}

// A scale is not lost where fused kernels are scaled by as much.
bool TimingModel::is_timed_apart(const Operator& op) const {
  const auto written_for = [&](std::string_view kind) {
    const auto listed = spec_.operators.find(kind);
    return listed == spec_.operators.end() ? OperatorTiming{} : listed->second;
  };
  const OperatorTiming own = written_for(op.kind_name());
  return own.work || own.time || (own.scale != 1 && own.scale != written_for(info(OpKind::fusion).name).scale) ||
         (spec_.registry && spec_.registry->find(op.kind_name(), device_.name));
}

EngineRules TimingModel::rules(std::optional<Time> sync_overhead) const {
  const double slowdown = is_ideal() ? 1 : overlap_slowdown(device_);
  return {sync_overhead.value_or(device_.sync_overhead), spec_.contention, slowdown, slowdown};
}

// Lanes signal each other inside a kernel, and their handoffs are priced as tasks.
EngineRules TimingModel::lane_rules(std::optional<Time> sync_overhead) const {
  return {sync_overhead.value_or(Time{}), spec_.contention};
}

std::optional<double> TimingModel::contended_comm_sms() const {
  if (is_ideal() || spec_.contention == Contention::none) return {};
  return usual_comm_sms(device_);
}

LaneModel TimingModel::lanes() const { return is_ideal() ? LaneModel::at_peak(device_) : LaneModel::fitted(device_); }

}  // namespace streamsim
