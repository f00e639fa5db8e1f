#pragma once

// How operators that run at once on one device share its SMs, its memory bandwidth and its outgoing links. The engine
// asks again whenever one of them starts or ends.

#include <span>
#include <vector>

#include "engine/job.h"
#include "engine/sharing.h"

namespace streamsim {

bool uses_links(const Demand& demand);
bool asks_for_anything(const Demand& demand);

// How fast the operators that run together on one device go, each as a share of its solo speed.
class ContentionModel {
 public:
  explicit ContentionModel(const EngineRules& rules) : rules_(rules) {}

  // A demand is known by its address, so it must not change between calls.
  void solve(std::span<const Demand* const> running);
  double rate(std::size_t index) const { return claims_[index].rate; }

 private:
  static constexpr std::size_t resources = 2 + limits::tiers;

  struct SolvedPair {
    std::array<const Demand*, 2> running{};
    std::array<double, 2> rates{};
  };

  void solve_anew(std::span<const Demand* const> running);

  EngineRules rules_;
  std::vector<Claim<resources>> claims_;
  std::vector<SolvedPair> pairs_;  // a cache: the same kernel meets the same transfer in every layer
};

}  // namespace streamsim
