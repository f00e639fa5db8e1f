#pragma once

// A device as its data sheet describes it, with its interconnect and its calibration, and a cluster of them.

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/dtype.h"
#include "core/units.h"
#include "hardware/calibration.h"

namespace streamsim {

enum class Topology { switched, mesh };
inline constexpr std::array<std::string_view, 2> topology_names{"switch", "mesh"};

// One level of the interconnect. Rates are for each device, in one direction.
struct Tier {
  int devices = 0;  // in one domain; 0 on a last tier that joins any number
  Bandwidth bandwidth;
  Time latency;
  Topology topology = Topology::switched;
  double oversubscription = 1;  // the bandwidth of the devices' links over what the tier's switches carry

  // Devices mostly send in step, so each gets its share of the switches and no more.
  Bandwidth rate() const { return {bandwidth.per_second / oversubscription}; }
};

struct Device {
  std::string name;
  std::string description;
  ByDType<OpRate> matrix;  // zero where the device lacks the format
  ByDType<OpRate> vector;
  Bytes capacity;
  Bandwidth memory_bandwidth;
  Bytes l2;  // 0 where it is unknown
  int sms = 1;
  std::vector<Tier> tiers;  // innermost first
  bool multicast = false;   // the first tier's switch can sum and copy (NVLS)
  Time sync_overhead = microseconds(2);
  std::optional<double> price_per_hour;
  // The shares of a burst's matrix speed that last through step after step, at the power limit.
  double sustained = 0.85;
  double sustained_fp8 = 0.9;
  Calibration calibration;
  std::map<std::string, double, std::less<>> errors;  // of each fitted kernel model, on shapes held apart
  MeasuredRanges measured_range;
  std::shared_ptr<const Stacks> stacks;
  std::shared_ptr<const Device> like;  // the nearest measured device, whose fits stand in for those that this lacks
  OpRate best_matmul;                  // measured in bf16; zero where it is unknown

  bool multiplies(DType dtype) const;
  OpRate matrix_peak(DType dtype) const;  // throws ScenarioError for a format that the device lacks
  OpRate vector_peak(DType dtype) const;
};

struct Cluster {
  Device device;
  int devices = 1;
  std::map<int, double> stragglers;  // by rank, how many times slower its kernels are
};

}  // namespace streamsim
