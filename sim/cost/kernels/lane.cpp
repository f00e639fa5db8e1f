#include "cost/kernels/lane.h"

#include <algorithm>

#include "cost/kernel_model.h"

namespace streamsim {
namespace {

// Assumed, not measured.
constexpr double shares_that_a_lane_can_draw = 3;
constexpr double memory_latency = 1e-6;  // a fence, a flag and the first load
constexpr double cluster_latency = 0.2e-6;

}  // namespace

LaneModel::LaneModel(const Device& device)
    : device_(device), reach_(std::min(1.0, shares_that_a_lane_can_draw / device.sms)) {}

LaneModel LaneModel::fitted(const Device& device) {
  const auto value = [&](std::string_view name) {
    const std::span<const Parameter> parameters = streaming_model.parameters;
    return streaming_model.fit_on(device)[std::ranges::find(parameters, name, &Parameter::name) - parameters.begin()];
  };
  LaneModel model(device);
  model.name_ = device.calibration.contains(streaming_model.name) ? "calibrated" : "typical";
  model.launch_ = from_seconds(value("launch"));
  model.memory_ = value("memory");
  model.vector_ = value("vector");
  model.matrix_ = value("matrix");
  return model;
}

double LaneModel::memory_seconds(Bytes bytes) const {
  return bytes.real() / (device_.memory_bandwidth.per_second * memory_);
}

Cost LaneModel::task(Time fixed, const Work& work) const {
  const Roofline peak = Roofline::at_peak(work, device_);
  const double memory = memory_seconds(work.traffic());
  const Roofline lane{peak.matrix * device_.sms / matrix_, peak.vector * device_.sms / vector_, memory / reach_};
  if (lane.longest() == 0) return {fixed, Bound::given, "given"};
  return {fixed + from_seconds(lane.longest()),
          seconds(fixed) > lane.longest() ? Bound::given : lane.bound(),
          name_,
          work,
          {.memory = memory / (seconds(fixed) + lane.longest())}};
}

Cost LaneModel::handoff(const Handoff& values, std::optional<Time> given) const {
  const Work work{.read = values.through_memory};
  if (given) return {*given, Bound::given, "given", work};
  const double latency = values.through_memory > Bytes{} ? memory_latency : cluster_latency;
  const double loads = memory_seconds(values.through_memory + values.within_cluster) / reach_;
  return {from_seconds(latency + loads),
          loads > latency ? Bound::memory : Bound::latency,
          name_,
          work,
          {.memory = memory_seconds(values.through_memory) / (latency + loads)}};
}

}  // namespace streamsim
