#pragma once

// Which ranks run an operator, the groups that they form, and the tiers of the interconnect that each group crosses.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/limits.h"
#include "hardware/device.h"

namespace streamsim {

using Rank = int;
using Ranks = std::vector<Rank>;

Ranks rank_range(Rank first, int count);

// Deals the ranks into groups of `size` members that lie `stride` apart. size * stride must divide their number.
std::vector<Ranks> strided_groups(const Ranks& ranks, int size, int stride);

std::string describe_ranks(const Ranks& sorted);  // "rank 3", "ranks 0-3, 8"

// How a group lies on the interconnect: at each tier, how many domains of the tier below it joins.
struct Footprint {
  int ranks = 1;
  std::array<int, limits::tiers> fan{1, 1, 1, 1};

  bool operator==(const Footprint&) const = default;
  bool crosses(std::size_t tier) const { return fan.at(tier) > 1; }
  bool leaves_node() const { return fan[0] < ranks; }
};

Footprint footprint_of(Ranks group, std::span<const Tier> tiers);

// Where an operator runs, and whom it meets there.
class Placement {
 public:
  // `together` makes each group a collective. For `sender` and `receiver` each group is {from, to}.
  enum class Mode : std::uint8_t { apart, together, sender, receiver };

  Placement(Mode mode, std::vector<Ranks> groups, std::span<const Tier> tiers);

  Mode mode() const { return mode_; }
  const std::vector<Ranks>& groups() const { return groups_; }
  std::span<const Rank> runners_of(std::size_t group) const;
  const Ranks& ranks() const { return ranks_; }  // all that run the operator, sorted

  // Groups that lie alike cost the same, so each distinct footprint is priced once.
  const std::vector<Footprint>& footprints() const { return footprints_; }
  int footprint_index(std::size_t group) const { return footprint_index_[group]; }

  bool holds(Rank rank) const;
  bool meets(const Placement& other) const;
  bool covers(const Placement& other) const;

 private:
  Mode mode_;
  std::vector<Ranks> groups_;
  Ranks ranks_;
  std::vector<Footprint> footprints_;
  std::vector<int> footprint_index_;
};

using PlacementId = std::uint32_t;

}  // namespace streamsim
