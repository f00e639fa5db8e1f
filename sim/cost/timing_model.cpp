#include "cost/timing_model.h"

#include <utility>

#include <algorithm>
#include "cost/kernel_model.h"
#include "cost/registry.h"
#include "cost/work.h"

namespace streamsim {

// The ideal estimator runs at data-sheet peaks, so it leaves the software out.
TimingModel::TimingModel(Device device, TimingSpec spec, const SoftwareTiming& software)
    : device_(std::move(device)), spec_(std::move(spec)), software_(is_ideal() ? SoftwareTiming{} : software) {}

Cost TimingModel::kernel_cost(const Operator& op, const Work& work, const Footprint& group,
                              const CostOptions& options) const {
  const Estimate estimate =
      (is_ideal() ? ideal_estimate : calibrated_estimate)({op, work, device_, group, options, &software_.stack});
  const char* name = is_ideal() ? "ideal" : lacks_calibration(op) ? "typical" : "calibrated";
  return {from_seconds(estimate.seconds), estimate.bound, name, work, estimate.demand, {}, error_of(op, group)};
}

Cost TimingModel::operator_cost(const Operator& op, const Work& work, const Footprint& group,
                                const CostOptions& options) const {
  // The power limit divides a fused kernel's whole time below, but slows only its matmul.
  CostOptions as_run = options;
  const auto* fused = std::get_if<FusedMatmul>(&op.sizes);
  const double speed = speed_of(op, fused ? work_of(fused->matmul) : work);
  as_run.collective_speed = software_.collective_speed / speed;
  Cost cost = kernel_cost(op, work, group, as_run);
  cost.duration = cost.duration.scaled(op.passes / speed);
  cost.work = cost.work.scaled(op.passes);
  return cost;
}

// The share of a burst's speed that is left at the power limit. It is the tensor cores that draw the power, so a
// kernel is slowed as far as its arithmetic then takes longer than its traffic.
double TimingModel::clock_of(const Work& work) const {
  if (!software_.runs_steps || work.total_mma_ops() == 0) return 1;
  const Roofline peak = Roofline::at_peak(work, device_);
  const auto is_in_narrow = [&](DType dtype) { return is_narrow(dtype) && work.mma_ops[dtype] > 0; };
  const double sustained = std::ranges::any_of(all_dtypes, is_in_narrow) ? device_.sustained_fp8 : device_.sustained;
  return std::min(1.0, sustained * peak.longest() / peak.matrix);
}

double TimingModel::transfer_speed(const Operator& op) const {
  if (op.channel == Channel::data) return software_.replica_speed;
  const auto* transfer = std::get_if<Transfer>(&op.sizes);
  return transfer && transfer->backend >= Backend::deepep ? software_.dispatch_speed : software_.collective_speed;
}

// Against the estimate.
double TimingModel::speed_of(const Operator& op, const Work& work) const {
  if (op.about().role == Role::comm) return transfer_speed(op);
  if (op.tags.has(Tag::staging)) return 1;
  if (op.kind == OpKind::convolution) return clock_of(work);
  switch (op.about().family) {
    case Family::attention:
    case Family::latent_attention: return clock_of(work) * software_.attention_speed;
    case Family::matmul:
    case Family::experts:
    case Family::fused: return clock_of(work);
    default: return 1 / software_.pointwise_passes;
  }
}

Time TimingModel::launch_time(const Operator& op) const {
  const HostModel& cpu = software_.host;
  if (cpu.eager == HostModel::Eager::none || op.about().family == Family::view) return {};
  // Attention breaks a piecewise graph, so the host launches it, and then the piece that follows it.
  if (cpu.eager == HostModel::Eager::attention) return op.tags.has(Tag::attention) ? cpu.per_launch.times(2) : Time{};
  // Experts pick the top k, permute, multiply, activate, multiply and combine. A narrow product first casts its input.
  if (const auto* experts = std::get_if<Experts>(&op.sizes))
    return cpu.per_launch.times(is_narrow(experts->dtype) ? 8 : 6);
  // A peer copy is one call. To reduce, it is followed by a barrier and a kernel that sums.
  const auto* transfer = std::get_if<Transfer>(&op.sizes);
  const bool sums = op.kind == OpKind::all_reduce || op.kind == OpKind::reduce_scatter;
  return cpu.per_launch.times(transfer && transfer->backend == Backend::copy_engine && sums ? 3 : 1) +
         cpu.per_event().times(op.kernels - 1) + (op.tags.has(Tag::routing) ? cpu.per_routing : Time{});
}

double TimingModel::run_error() const { return software_.run_error; }

StackChoice TimingModel::kernels_of(const Operator& op) const {
  const KernelModel& model = model_for(op);
  return choose_kernels(software_.stack, device_, model, format_of(model, op.sizes));
}

bool TimingModel::lacks_calibration(const Operator& op) const {
  if (is_ideal() || device_.calibration.contains(model_for(op).name)) return false;
  const StackChoice choice = kernels_of(op);
  return choice.origin != StackChoice::device || !choice.is_exact;
}

// A scale is not lost where fused kernels are scaled by as much.
bool TimingModel::is_timed_apart(const Operator& op) const {
  const auto written_for = [&](std::string_view kind) {
    const auto listed = spec_.operators.find(kind);
    return listed == spec_.operators.end() ? OperatorTiming{} : listed->second;
  };
  const OperatorTiming own = written_for(op.kind_name());
  return own.work || own.time || (own.scale != 1 && own.scale != written_for(info(OpKind::fusion).name).scale) ||
         (spec_.registry &&
          (spec_.registry->find(op.kind_name(), device_.name) || !spec_.registry->stacked(op.kind_name()).empty()));
}

void TimingModel::checkpoint() const {
  if (spec_.registry && spec_.registry->checkpoint) spec_.registry->checkpoint();
}

EngineRules TimingModel::rules(std::optional<Time> sync_overhead) const {
  const double slowdown = is_ideal() ? 1 : overlap_slowdown(device_);
  const HostModel& cpu = software_.host;
  const bool has_host =
      cpu.eager != HostModel::Eager::none && cpu.per_launch + cpu.per_eager_layer + cpu.per_routing > Time{};
  return {sync_overhead.value_or(device_.sync_overhead),
          spec_.contention,
          slowdown,
          slowdown,
          has_host,
          cpu.per_event(),
          cpu.per_eager_layer};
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
