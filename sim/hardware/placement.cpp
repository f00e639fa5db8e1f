#include "hardware/placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/text.h"

namespace streamsim {
namespace {

void sort_unless_sorted(Ranks& ranks) {
  if (!std::ranges::is_sorted(ranks)) std::ranges::sort(ranks);
}

// Uses up the group: at each tier it keeps one rank of each domain.
Footprint reduce_to_footprint(Ranks& group, std::span<const Tier> tiers) {
  Footprint footprint{.ranks = static_cast<int>(group.size())};
  sort_unless_sorted(group);
  for (std::size_t tier = 0; tier < tiers.size() && group.size() > 1; ++tier) {
    const int width = tiers[tier].devices == 0 ? limits::devices : tiers[tier].devices;
    std::size_t domains = 0;
    std::int64_t domain_end = 0;
    int run = 0;
    for (const Rank rank : group) {
      if (rank >= domain_end) {
        domain_end = std::int64_t{rank} - rank % width + width;
        group[domains++] = rank;
        run = 0;
      }
      footprint.fan.at(tier) = std::max(footprint.fan.at(tier), ++run);
    }
    group.resize(domains);
  }
  return footprint;
}

}  // namespace

Ranks rank_range(Rank first, int count) {
  Ranks ranks(count);
  std::iota(ranks.begin(), ranks.end(), first);
  return ranks;
}

std::vector<Ranks> strided_groups(const Ranks& ranks, int size, int stride) {
  std::vector<Ranks> groups(ranks.size() / size);
  for (Ranks& group : groups) group.reserve(size);
  for (int i = 0; i < std::ssize(ranks); ++i) groups[i / (size * stride) * stride + i % stride].push_back(ranks[i]);
  return groups;
}

std::string describe_ranks(const Ranks& sorted) {
  constexpr std::size_t most_runs = 8;
  Words runs;
  for (std::size_t first = 0, last = 0; first < sorted.size(); first = ++last) {
    if (runs.size() == most_runs) {
      runs.emplace_back("...");
      break;
    }
    while (last + 1 < sorted.size() && sorted[last + 1] == sorted[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(sorted[first]) : fmt::format("{}-{}", sorted[first], sorted[last]));
  }
  return (sorted.size() == 1 ? "rank " : "ranks ") + join(runs);
}

Footprint footprint_of(Ranks group, std::span<const Tier> tiers) { return reduce_to_footprint(group, tiers); }

Placement::Placement(Mode mode, std::vector<Ranks> groups, std::span<const Tier> tiers)
    : mode_(mode), groups_(std::move(groups)) {
  Ranks scratch;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    std::ranges::copy(runners_of(group), std::back_inserter(ranks_));
    const Footprint footprint =
        mode == Mode::apart ? Footprint{} : reduce_to_footprint(scratch = groups_[group], tiers);
    const auto known = std::ranges::find(footprints_, footprint);
    footprint_index_.push_back(static_cast<int>(known - footprints_.begin()));
    if (known == footprints_.end()) footprints_.push_back(footprint);
  }
  sort_unless_sorted(ranks_);
}

std::span<const Rank> Placement::runners_of(std::size_t group) const {
  const std::span<const Rank> members = groups_[group];
  if (mode_ == Mode::sender) return members.first(1);
  return mode_ == Mode::receiver ? members.last(1) : members;
}

bool Placement::holds(Rank rank) const { return std::ranges::binary_search(ranks_, rank); }

bool Placement::meets(const Placement& other) const {
  if (ranks_.size() > other.ranks_.size()) return other.meets(*this);
  if (ranks_.empty() || ranks_.back() < other.ranks_.front() || other.ranks_.back() < ranks_.front()) return false;
  return std::ranges::any_of(ranks_, [&](Rank rank) { return other.holds(rank); });
}

bool Placement::covers(const Placement& other) const {
  if (this == &other) return true;
  return other.ranks_.size() <= ranks_.size() &&
         std::ranges::all_of(other.ranks_, [&](Rank rank) { return holds(rank); });
}

}  // namespace streamsim
