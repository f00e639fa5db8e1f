#pragma once

#include <cstdint>

namespace streamsim {

enum class CostModel : std::uint8_t { calibrated, ideal };
enum class Contention : std::uint8_t { shared, none };

struct TimingSpec {
  CostModel estimator = CostModel::calibrated;
  Contention contention = Contention::shared;
};

}  // namespace streamsim
