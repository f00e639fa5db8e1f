#pragma once

// The costs of a dataflow program. A lane is one SM of a persistent kernel.

#include <optional>
#include <string>

#include "cost/cost.h"
#include "hardware/device.h"

namespace streamsim {

// What crosses to a lane from the others, before one of its tasks.
struct Handoff {
  Bytes through_memory;
  Bytes within_cluster;
};

// Prices work on one SM. It has its share of the arithmetic, and may draw more than its share of the memory bandwidth
// while others leave that free.
class LaneModel {
 public:
  static LaneModel at_peak(const Device& device) { return LaneModel(device); }
  static LaneModel fitted(const Device& device);  // with the launch and the efficiencies of its streaming kernels

  Cost task(Time fixed, const Work& work) const;
  Cost handoff(const Handoff& values, std::optional<Time> given) const;
  Cost launch() const { return {launch_, Bound::latency, name_}; }

 private:
  explicit LaneModel(const Device& device);

  double memory_seconds(Bytes bytes) const;  // at the whole device's bandwidth

  const Device& device_;
  double reach_;  // the share of the bandwidth that one lane can draw
  std::string name_ = "ideal";
  Time launch_;
  double memory_ = 1;  // these three are shares of the peaks
  double vector_ = 1;
  double matrix_ = 1;
};

}  // namespace streamsim
