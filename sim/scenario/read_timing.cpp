#include <array>

#include "scenario/sections.h"
#include "scenario/values.h"

namespace streamsim {

TimingSpec read_timing(const Node& node) {
  constexpr auto estimators = std::to_array<std::string_view>({"calibrated", "ideal"});
  constexpr auto contentions = std::to_array<std::string_view>({"shared", "none"});
  const Fields fields(node, "estimator contention", "operators");
  TimingSpec timing;
  fields.read("estimator", timing.estimator, one_of<CostModel>(estimators));
  fields.read("contention", timing.contention, one_of<Contention>(contentions));
  return timing;
}

}  // namespace streamsim
