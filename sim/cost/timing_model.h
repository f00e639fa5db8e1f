#pragma once

// Every rule that turns work into time, resolved once from the device, the estimator and the software.
//
// Builders state work: sizes, passes and tags. The cost table, the engine's rules, the search, dataflow lanes and
// serving all ask this class how long that takes, so nothing else depends on the estimator, the software's speeds or
// the power limit. For example, attention in a model's prefill takes
//
//     the kernel model's estimate * passes / (the device's sustained share * the software's attention_speed)
//
// and under the ideal estimator its roofline * passes.

#include <optional>

#include "cost/estimate.h"
#include "cost/host.h"
#include "cost/kernels/lane.h"
#include "cost/stacks.h"
#include "cost/timing_spec.h"

namespace streamsim {

// What a software stack does to times. The defaults are the measured kernels as they are, with no host.
struct SoftwareTiming {
  double collective_speed = 1;  // against nccl-tests
  double replica_speed = 1;     // the same, for the gradients and weights of data parallelism
  double dispatch_speed = 1;    // of DeepEP and HybridEP, against their own benchmarks
  double attention_speed = 1;   // against the measured kernels
  double pointwise_passes = 1;  // how many times the least traffic its pointwise kernels move
  HostModel host;
  bool runs_steps = false;  // one after another, and so at the power limit; a graph is timed as a burst
  Stack stack;
  double run_error = 0;  // the mean error that the profile adds to that of the kernels
};

// How operators delay each other in the engine.
struct EngineRules {
  Time sync_overhead;
  Contention contention = Contention::shared;
  // While compute and communication run together, beyond the resources that they take from each other.
  double compute_slowdown = 1;
  double comm_slowdown = 1;

  // The host, where it launches kernels one by one. Each launch is in its Cost.
  bool has_host = false;
  Time event_time;
  Time layer_time;
};

class TimingModel {
 public:
  TimingModel(Device device, TimingSpec spec, const SoftwareTiming& software = {});

  const Device& device() const { return device_; }
  const TimingSpec& spec() const { return spec_; }
  const Stack& stack() const { return software_.stack; }
  const HostModel& host() const { return software_.host; }

  // One pass over `work`, by the estimator alone.
  Cost kernel_cost(const Operator& op, const Work& work, const Footprint& group, const CostOptions& options) const;

  // All of the operator's passes, as the software runs them.
  Cost operator_cost(const Operator& op, const Work& work, const Footprint& group, const CostOptions& options) const;

  // The host's time to launch it.
  Time launch_time(const Operator& op) const;

  // Mean absolute errors, as shares: of one estimate, and of what a whole run adds to its kernels' errors.
  double error_of(const Operator& op, const Footprint& group) const;
  double run_error() const;

  // Whether the operator's kernel model falls back on the parameters of another device, or of a typical GPU.
  bool lacks_calibration(const Operator& op) const;
  // Such as "weight-only int4 matmuls", where no kernel of that format was measured for the stack; else empty.
  std::string unmeasured_format(const Operator& op) const;

  // Whether an override or a registered estimator applies to the operator, and would be lost if it were fused.
  bool is_timed_apart(const Operator& op) const;

  // For streams, and for the lanes of a dataflow program. A given `sync_overhead` replaces the usual one.
  EngineRules rules(std::optional<Time> sync_overhead = {}) const;
  EngineRules lane_rules(std::optional<Time> sync_overhead = {}) const;

  // The SMs that a collective usually holds. Empty where holding fewer could not speed anything up.
  std::optional<double> contended_comm_sms() const;

  void checkpoint() const;  // throws where the program that embeds this run has asked it to stop

  bool tells_backends_apart() const { return !is_ideal(); }

  LaneModel lanes() const;  // refers to this model's device

 private:
  bool is_ideal() const { return spec_.estimator == CostModel::ideal; }
  StackChoice kernels_of(const Operator& op) const;
  double kernel_error(const Operator& op) const;
  double clock_of(const Work& work) const;
  double transfer_speed(const Operator& op) const;
  double speed_of(const Operator& op, const Work& work) const;

  Device device_;
  TimingSpec spec_;
  SoftwareTiming software_;
};

}  // namespace streamsim
