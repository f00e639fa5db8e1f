#pragma once

#include <span>
#include <vector>

#include "engine/job.h"
#include "engine/sharing.h"

namespace streamsim {

bool asks_for_anything(const Demand& demand);

// How fast the operators that run together on one device go, each as a share of its solo speed.
class ContentionModel {
 public:
  explicit ContentionModel(const EngineRules& rules) : rules_(rules) {}

  void solve(std::span<const Demand* const> running);
  double rate(std::size_t index) const { return claims_[index].rate; }

 private:
  static constexpr std::size_t resources = 2 + limits::tiers;

  EngineRules rules_;
  std::vector<Claim<resources>> claims_;
};

}  // namespace streamsim
