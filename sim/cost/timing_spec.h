#pragma once

// The `timing` section of a scenario: the estimator, contention, and overrides by kind of operator.

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "graph/sizes.h"

namespace streamsim {

enum class CostModel : std::uint8_t { calibrated, ideal };
inline constexpr std::array<std::string_view, 2> estimator_names{"calibrated", "ideal"};
enum class Contention : std::uint8_t { shared, none };
inline constexpr std::array<std::string_view, 2> contention_names{"shared", "none"};

// What a scenario or a device file says of one kind of operator.
struct OperatorTiming {
  bool is_new = false;  // it defines the kind
  std::optional<Work> work;
  std::optional<Time> time;
  double scale = 1;
};

class Registry;

struct TimingSpec {
  CostModel estimator = CostModel::calibrated;
  Contention contention = Contention::shared;
  std::map<std::string, OperatorTiming, std::less<>> operators;
  std::shared_ptr<const Registry> registry;  // what a C++ program adds
};

}  // namespace streamsim
