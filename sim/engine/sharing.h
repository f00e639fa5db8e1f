#pragma once

// Max-min fair sharing of several resources, by progressive filling. It knows nothing of GPUs; contention.h applies it.

#include <algorithm>
#include <array>
#include <span>

namespace streamsim {

template <std::size_t resources>
struct Claim {
  std::array<double, resources> demand{};  // at a rate of 1
  double limit = 1;
  double rate = 0;
};

// Max-min fair rates x, with x[i] <= limit[i] and, for each resource r, the sum of demand[i][r] * x[i] at most
// capacity[r]. All rates rise together. A claim stops at its limit, or when a resource that it uses runs out.
template <std::size_t resources>
void share_fairly(std::span<Claim<resources>> claims, std::array<double, resources> capacity) {
  for (Claim<resources>& claim : claims) claim.rate = 0;
  for (std::size_t rising = claims.size(); rising > 0;) {
    std::array<double, resources> wanted{};
    double level = 1;
    for (const Claim<resources>& claim : claims) {
      if (claim.rate > 0) continue;
      level = std::min(level, claim.limit);
      for (std::size_t r = 0; r < resources; ++r) wanted[r] += claim.demand[r];
    }
    std::array<double, resources> runs_out_at{};
    for (std::size_t r = 0; r < resources; ++r) {
      runs_out_at[r] = wanted[r] > 0 ? std::max(capacity[r] / wanted[r], 1e-9) : 2;
      level = std::min(level, runs_out_at[r]);
    }
    for (Claim<resources>& claim : claims) {
      bool stops = claim.limit <= level;
      for (std::size_t r = 0; r < resources; ++r) stops = stops || (claim.demand[r] > 0 && runs_out_at[r] <= level);
      if (claim.rate > 0 || !stops) continue;
      claim.rate = level;
      --rising;
      for (std::size_t r = 0; r < resources; ++r) capacity[r] -= claim.demand[r] * level;
    }
  }
}

}  // namespace streamsim
