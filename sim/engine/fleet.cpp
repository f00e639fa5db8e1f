#include "engine/fleet.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace streamsim {
namespace {

// A partition of the ranks that can only get finer.
class Colouring {
 public:
  explicit Colouring(int devices) : colour_(devices) {}

  int operator[](Rank rank) const { return colour_[rank]; }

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
  std::optional<std::pair<std::pair<int, int>, int>> latest_;  // of those: neighbours mostly fare alike
};

void sort_and_drop_repeats(std::vector<int>& values) {
  values.erase(std::ranges::unique(values).begin(), values.end());  // often all that there is to do
  if (values.size() == 1) return;
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

// What a rank can tell about its group: how it lies, and which kinds of rank are in it.
void find_outlook(const Placement& placement, std::size_t group, const Colouring& colours, std::vector<int>& seen) {
  seen.clear();
  if (placement.mode() != Placement::Mode::apart)
    for (const Rank rank : placement.groups()[group]) seen.push_back(colours[rank]);
  if (placement.mode() == Placement::Mode::together) sort_and_drop_repeats(seen);
  seen.push_back(placement.footprint_index(group));
}

// Colour refinement: parts ranks whose groups look different, until none do.
void part_by_outlook(Colouring& colours, const std::vector<Placement>& placements) {
  for (int before = 0, now = colours.compact(); now != before; before = now, now = colours.compact()) {
    for (const Placement& placement : placements) {
      std::map<std::vector<int>, int> outlooks;
      std::vector<int> marks(placement.groups().size());
      std::vector<int> seen;
      std::vector<int> seen_before;
      for (std::size_t group = 0; group < marks.size(); ++group, seen.swap(seen_before)) {
        find_outlook(placement, group, colours, seen);
        marks[group] =
            seen == seen_before ? marks[group - 1] : outlooks.try_emplace(seen, outlooks.size()).first->second;
      }
      if (outlooks.size() == 1) continue;
      colours.fresh_marks();
      for (std::size_t group = 0; group < marks.size(); ++group)
        colours.mark(placement.runners_of(group), marks[group]);
    }
  }
}

void check_size(std::int64_t instances) {
  if (instances > limits::instances)
    throw ScenarioError("cluster.devices", fmt::format("the distinct ranks run {} operators in all; the limit is {}",
                                                       with_commas(instances), with_commas(limits::instances)));
}

}  // namespace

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

Fleet::Fleet(const TaskGraph& graph, const Cluster& cluster, std::vector<Ranks> classes, bool fold)
    : classes_(std::move(classes)) {
  const std::vector<Placement>& placements = graph.workload().placements;
  Colouring colours(cluster.devices);
  std::vector<int> part_of(cluster.devices);
  for (int part = 0; part < std::ssize(classes_); ++part) {
    colours.mark(classes_[part], part);
    for (const Rank rank : classes_[part]) part_of[rank] = part;
  }
  std::map<double, Ranks> by_slowdown;
  for (const auto& [rank, slowdown] : cluster.stragglers) by_slowdown[slowdown].push_back(rank);
  for (const auto& [slowdown, ranks] : by_slowdown) {
    colours.fresh_marks();
    colours.mark(ranks, 0);
  }
  if (fold) part_by_outlook(colours, placements);

  std::vector<int> simulated_as(cluster.devices);
  for (Rank rank = 0; rank < cluster.devices; ++rank) {
    simulated_as[rank] = fold ? colours[rank] : rank;
    if (simulated_as[rank] == std::ssize(ranks_)) ranks_.push_back({rank, 0, part_of[rank]});
    ++ranks_[simulated_as[rank]].stands_for;
  }
  for (const auto& [rank, slowdown] : cluster.stragglers) ranks_[simulated_as[rank]].slowdown = slowdown;
  check_size(std::ssize(ranks_) * std::ssize(placements));
  for (const Placement& placement : placements) {
    seat(placement, simulated_as);
    std::set<int> parts;
    for (const Seat& each : seats_.back()) parts.insert(ranks_[each.rank].part);
    parts_of_.emplace_back(parts.begin(), parts.end());
  }

  std::int64_t instances = 0;
  first_instance_.reserve(graph.size() + 1);
  for (TaskId task = 0; task < graph.size(); ++task) {
    instances += std::ssize(seats_[graph[task].placement]);
    first_instance_.push_back(instances);
  }
  check_size(instances);
  tasks_of_.resize(classes_.size());
  for (TaskId task = 0; task < graph.size(); ++task)
    for (const int part : parts_of_[graph[task].placement]) tasks_of_[part].push_back(task);
}

void Fleet::seat(const Placement& placement, const std::vector<int>& simulated_as) {
  std::vector<Seat>& seats = seats_.emplace_back();
  seat_of_.resize(seat_of_.size() + ranks_.size(), -1);
  const std::span<int> seat_of = std::span(seat_of_).last(ranks_.size());
  std::vector<int> met;
  for (std::size_t group = 0; group < placement.groups().size(); ++group) {
    const auto is_simulated = [&](Rank rank) { return ranks_[simulated_as[rank]].rank == rank; };
    if (std::ranges::none_of(placement.runners_of(group), is_simulated)) continue;
    met.clear();
    for (const Rank rank : placement.groups()[group]) met.push_back(simulated_as[rank]);
    if (placement.mode() == Placement::Mode::together)
      sort_and_drop_repeats(met);
    else
      met.resize(1);
    double slowest = 1;
    for (const int rank : met) slowest = std::max(slowest, ranks_[rank].slowdown);
    for (const Rank runner : placement.runners_of(group)) {
      if (!is_simulated(runner)) continue;
      const int rank = simulated_as[runner];
      const bool is_alone = placement.mode() == Placement::Mode::apart;
      seat_of[rank] = static_cast<int>(seats.size());
      seats.push_back({rank, placement.footprint_index(group), is_alone ? rank : met.front(),
                       static_cast<int>(met.size()), is_alone ? ranks_[rank].slowdown : slowest});
    }
  }
}

TaskId Fleet::task_of(InstanceId instance) const {
  return std::ranges::upper_bound(first_instance_, instance) - first_instance_.begin() - 1;
}

}  // namespace streamsim
