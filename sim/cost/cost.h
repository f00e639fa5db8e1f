// What an operator costs when it runs alone: its duration, what bounds that, and the resources that it uses.
#pragma once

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
  double held_sms = 0;  // communication keeps its SMs however slowly it goes
  double blocks = 0;    // for each SM, where work comes in whole waves of blocks; else 0
};

struct CostOptions {
  int comm_sms = 0;  // that a collective may hold; 0 for the device's own number
  // In place of contention for resources: all compute beside communication is this many times slower.
  std::optional<double> uniform_slowdown;
};

struct Cost {
  Time duration;
  Bound bound = Bound::none;
  std::string estimator;
  Work work;
  Demand demand;
};

}  // namespace streamsim
