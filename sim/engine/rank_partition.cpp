#include "engine/rank_partition.h"

#include <algorithm>
#include <map>
#include <optional>

namespace streamsim {
namespace {

// A partition of the ranks that can only get finer.
class Colouring {
 public:
  explicit Colouring(int devices) : colour_(devices) {}

  int operator[](Rank rank) const { return colour_[rank]; }
  const std::vector<int>& by_rank() const { return colour_; }

  // Until the next call of fresh_marks, ranks stay together only if they get the same mark.
  void fresh_marks() {
    recoloured_.clear();
    latest_.reset();
  }
  void mark(std::span<const Rank> ranks, int mark) {
    for (const Rank rank : ranks) {
      const std::pair key(colour_[rank], mark);
      if (!latest_ || latest_->first != key) {
        const auto [entry, is_new] = recoloured_.try_emplace(key, next_);
        next_ += is_new ? 1 : 0;
        latest_ = *entry;
      }
      colour_[rank] = latest_->second;
    }
  }

  // Numbers the colours by their lowest ranks, and counts them.
  int compact() {
    std::vector<int> number(next_, -1);
    next_ = 0;
    for (int& colour : colour_) {
      if (number[colour] < 0) number[colour] = next_++;
      colour = number[colour];
    }
    return next_;
  }

 private:
  std::vector<int> colour_;
  int next_ = 1;
  std::map<std::pair<int, int>, int> recoloured_;
  std::optional<std::pair<std::pair<int, int>, int>> latest_;  // a cache: neighbours mostly get the same colour
};

// A group's signature is its footprint on the interconnect and, if `sees_members`, the colours of its members.
void find_signature(const Placement& placement, std::size_t group, const Colouring& colours, bool sees_members,
                    std::vector<int>& seen) {
  seen.clear();
  if (sees_members)
    for (const Rank rank : placement.groups()[group]) seen.push_back(colours[rank]);
  if (placement.mode() == Placement::Mode::together) sort_and_drop_repeats(seen);
  seen.push_back(placement.footprint_index(group));
}

void split_by_signature(Colouring& colours, const Placement& placement, bool sees_members) {
  std::map<std::vector<int>, int> signatures;
  std::vector<int> marks(placement.groups().size());
  std::vector<int> seen;
  std::vector<int> seen_before;
  for (std::size_t group = 0; group < marks.size(); ++group, seen.swap(seen_before)) {
    find_signature(placement, group, colours, sees_members, seen);
    marks[group] =
        seen == seen_before ? marks[group - 1] : signatures.try_emplace(seen, signatures.size()).first->second;
  }
  if (signatures.size() == 1) return;
  colours.fresh_marks();
  for (std::size_t group = 0; group < marks.size(); ++group) colours.mark(placement.runners_of(group), marks[group]);
}

std::int64_t instances_under(const TaskGraph& graph, const std::vector<int>& simulated_as) {
  std::vector<bool> is_simulated;
  for (int sets = 0; const int set : simulated_as) {
    is_simulated.push_back(set == sets);
    sets = std::max(sets, set + 1);
  }
  std::vector<std::int64_t> participants;
  for (const Placement& placement : graph.workload().placements)
    participants.push_back(std::ranges::count_if(placement.ranks(), [&](Rank rank) { return is_simulated[rank]; }));
  std::int64_t instances = 0;
  for (TaskId task = 0; task < graph.size(); ++task) instances += participants[graph[task].placement];
  return instances;
}

// Colour refinement: splits ranks whose groups have different signatures, until none do. With a `reach`, a rank looks
// only that many sends upstream.
//
// A chain of groups takes a round for each link. Once the rounds have cost as much as simulating every rank would, it
// gives up and folds nothing.
std::vector<int> refined(Colouring colours, const TaskGraph& graph, std::optional<int> reach) {
  constexpr std::int64_t free_visits = 4'000'000;
  constexpr std::int64_t visits_for_an_instance = 16;
  const auto devices = static_cast<int>(colours.by_rank().size());
  std::int64_t visits = 0;
  std::optional<std::int64_t> unfolded;
  for (int round = 0, before = 0, now = colours.compact(); now != before && now < devices;
       ++round, before = now, now = colours.compact()) {
    if (visits > free_visits) {
      if (!unfolded) unfolded = instances_under(graph, rank_range(0, devices));
      if (visits > visits_for_an_instance * std::min(*unfolded, limits::instances)) return rank_range(0, devices);
    }
    visits += devices;
    for (const Placement& placement : graph.workload().placements) {
      if (placement.groups().size() == 1) continue;
      const Placement::Mode mode = placement.mode();
      const bool is_in_reach = !reach || (mode == Placement::Mode::receiver && round < *reach);
      split_by_signature(colours, placement,
                         mode == Placement::Mode::together || (mode != Placement::Mode::apart && is_in_reach));
      visits += std::ssize(placement.ranks());
    }
  }
  return colours.by_rank();
}

Colouring by_class_and_speed(const Cluster& cluster, const std::vector<Ranks>& classes) {
  Colouring colours(cluster.devices);
  for (int part = 0; part < std::ssize(classes); ++part) colours.mark(classes[part], part);
  std::map<double, Ranks> by_slowdown;
  for (const auto& [rank, slowdown] : cluster.stragglers) by_slowdown[slowdown].push_back(rank);
  for (const auto& [slowdown, ranks] : by_slowdown) {
    colours.fresh_marks();
    colours.mark(ranks, 0);
  }
  return colours;
}

}  // namespace

void sort_and_drop_repeats(std::vector<int>& values) {
  values.erase(std::ranges::unique(values).begin(), values.end());  // often all that there is to do
  if (values.size() == 1) return;
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

std::vector<Ranks> rank_classes(const std::vector<Placement>& placements, int devices,
                                const std::vector<Ranks>& splits) {
  Colouring colours(devices);
  const auto set_apart = [&](const Ranks& ranks) {
    colours.fresh_marks();
    if (std::ssize(ranks) < devices) colours.mark(ranks, 0);
  };
  for (const Placement& placement : placements) set_apart(placement.ranks());
  for (const Ranks& ranks : splits) set_apart(ranks);
  std::vector<Ranks> classes(colours.compact());
  for (Rank rank = 0; rank < devices; ++rank) classes[colours[rank]].push_back(rank);
  return classes;
}

Folding fold_ranks(const TaskGraph& graph, const Cluster& cluster, const std::vector<Ranks>& classes,
                   std::int64_t guess_above) {
  const Colouring colours = by_class_and_speed(cluster, classes);
  std::vector<int> exact = refined(colours, graph, std::nullopt);
  const std::int64_t sets = std::ranges::max(exact) + 1;
  if (sets * graph.size() <= guess_above || sets < 2 * std::ssize(classes)) return {std::move(exact)};
  const std::int64_t instances = instances_under(graph, exact);
  if (instances <= guess_above) return {std::move(exact)};
  const int node = cluster.device.tiers.empty() ? 0 : cluster.device.tiers.front().devices;
  std::vector<int> guess = refined(colours, graph, node + 2);
  // A wrong guess costs a run on top of the exact one, so it must save at least three quarters.
  if (4 * instances_under(graph, guess) > instances) return {std::move(exact)};
  return {std::move(guess), true};
}

}  // namespace streamsim
