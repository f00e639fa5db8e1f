#pragma once

// What an operator costs when it runs alone: its duration, what bounds that, and the resources that it uses.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/limits.h"
#include "graph/sizes.h"

namespace streamsim {

// What sets an operator's duration.
enum class Bound : std::uint8_t { none, matrix, vector, memory, link, latency, given };
constexpr std::array<std::string_view, 7> bound_names{"none", "matrix", "vector", "memory", "link", "latency", "given"};
constexpr std::string_view name_of(Bound bound) { return bound_names.at(static_cast<std::size_t>(bound)); }

// What an operator takes of its device when it runs alone, each as a share of the capacity.
struct Demand {
  double sms = 0;
  double memory = 0;
  std::array<double, limits::tiers> links{};
  double held_sms = 0;        // communication keeps its SMs however slowly it goes
  double blocks = 0;          // for each SM, where work comes in whole waves of blocks; else 0
  double disturbance = 0;     // of communication: how much it slows a kernel that hardly uses the memory
  bool has_own_link = false;  // a send over a mesh, which shares no link with the other sends to its receiver
};

// How many times slower a kernel runs beside communication, on top of the SMs and the bandwidth that it gives up. The
// traffic evicts its data from L2 and delays its loads, so a kernel suffers more the more it loads.
inline double disturbed_by(double disturbance, const Demand& kernel) {
  constexpr double at_full_bandwidth = 3.4;
  return 1 + disturbance * (1 + at_full_bandwidth * kernel.memory);
}

struct CostOptions {
  int comm_sms = 0;  // that a collective may hold; 0 for the device's own number
  // In place of contention for resources: all compute beside communication is this many times slower.
  std::optional<double> uniform_slowdown;

  std::optional<Backend> backend;  // for the collectives of tensor parallelism that it can carry
  double collective_speed = 1;     // of the software, for a collective that is fused with a matmul
};

struct Cost {
  Time duration;
  Bound bound = Bound::none;
  std::string estimator;
  Work work;
  Demand demand;
  Time launch;       // of the host
  double error = 0;  // the mean absolute one to expect, as a share of the duration
};

}  // namespace streamsim
