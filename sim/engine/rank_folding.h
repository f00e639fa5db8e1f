#pragma once

// Rank folding: ranks that must have the same timeline are simulated once, so cost follows the distinct work.
//
// Take 16 ranks with tp 4 and pp 2, and let rank 5 be a straggler. The two stages run different programs, so there are
// two classes, 0-7 and 8-15, and a Program has one part for each. Within them, ranks differ by whom they wait for:
//
//     ranks      simulated as   why they differ from the rest
//     0-3        0
//     4, 6, 7    4              they all-reduce with the straggler
//     5          5              it is the straggler
//     8-11       8
//     12, 14, 15 12             they receive from 4, 6 and 7
//     13         13             it receives from 5
//
// An all-reduce of the first stage is then one task with three participants, and so three instances. Rank 0 runs it
// alone, for its whole group. Ranks 4 and 5 wait for each other.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/rank_partition.h"
#include "graph/task_graph.h"

namespace streamsim {

// A task on one simulated rank.
using InstanceId = std::uint32_t;
constexpr InstanceId no_instance = std::numeric_limits<InstanceId>::max();

struct SimulatedRank {
  Rank rank;
  int stands_for;  // equal ranks, itself included
  int part;        // its class, which indexes Program::parts
  double slowdown = 1;
};

// A simulated rank that runs the operators of a placement.
struct Participant {
  int rank;         // in RankFolding::ranks(), as is the root
  int footprint;    // in Placement::footprints()
  int root;         // the first member of its collective, or the sender that it receives from
  int members;      // the participants that meet in its collective; 1 for any other operator
  double slowdown;  // of the slowest straggler among them
};

// Finds a simulated rank among a placement's participants. Its size follows their number, as there may be a placement
// for every rank.
class ParticipantIndex {
 public:
  explicit ParticipantIndex(const std::vector<Participant>& participants);

  int operator[](int rank) const {  // or -1
    const auto offset = static_cast<std::size_t>(rank - lowest_);
    return offset < table_.size() ? table_[offset] : among_scattered(rank);
  }

 private:
  int among_scattered(int rank) const;

  int lowest_ = 0;
  std::vector<int> table_;                      // by rank, from the lowest
  std::vector<std::pair<int, int>> scattered_;  // rank and participant, where a table would be nearly empty
};

class RankFolding {
 public:
  static constexpr std::int64_t never_guess = std::numeric_limits<std::int64_t>::max();

  // Without `fold`, every rank is simulated. See fold_ranks for `guess_above`.
  RankFolding(const TaskGraph& graph, const Cluster& cluster, std::vector<Ranks> classes, bool fold,
              std::int64_t guess_above = never_guess);

  const std::vector<SimulatedRank>& ranks() const { return ranks_; }
  const std::vector<Ranks>& classes() const { return classes_; }
  int part_of(Rank rank) const { return part_of_[rank]; }

  const std::vector<TaskId>& tasks_of(int part) const { return tasks_of_[part]; }  // in the written order
  const std::vector<int>& parts_of(PlacementId placement) const { return parts_of_[placement]; }

  const std::vector<Participant>& participants(PlacementId placement) const { return participants_[placement]; }
  int participant_index(PlacementId placement, int rank) const { return participant_index_[placement][rank]; }  // or -1

  InstanceId instances() const { return first_instance_.back(); }
  InstanceId instance(TaskId task, int participant) const { return first_instance_[task] + participant; }
  TaskId task_of(InstanceId instance) const;

  // All the task's predecessors that the part runs, and perhaps others. A task that gathers from every rank has
  // thousands, of which each rank runs few.
  std::span<const TaskId> predecessors_on(const TaskGraph& graph, TaskId task, int part) const {
    const std::span<const TaskId> all = graph.predecessors(task);
    return all.size() <= few_predecessors ? all : gathered_on(task, part).value_or(all);
  }

  // Where the sends of a placement of senders arrive. Each simulated rank is at the end of one route at most. An exact
  // folding gives each sender one route too; under a guess, it may have none or several.
  struct Route {
    int from;
    int to;
  };
  std::span<const Route> routes_from(PlacementId placement, int rank) const {
    return std::ranges::equal_range(routes_[placement], rank, {}, &Route::from);
  }
  bool has_sends() const { return has_sends_; }

  // What a guess assumes of a placement of receivers: in each pair, a participant's root sends at the same times as the
  // other simulated rank, from which some rank that the participant stands for really receives.
  using RankPairs = std::vector<std::pair<int, int>>;
  const RankPairs& assumed_equal_senders(PlacementId placement) const { return equal_senders_[placement]; }
  bool is_guess() const { return guessed_for_.has_value(); }
  RankFolding without_guess(const TaskGraph& graph) const { return {graph, *guessed_for_, classes_, true}; }

 private:
  static constexpr std::size_t few_predecessors = 16;

  void add_participants(const Placement& placement, const std::vector<int>& simulated_as);
  void add_routes(PlacementId id, const Placement& placement, const std::vector<int>& simulated_as);
  void note_equal_senders(PlacementId id, const Placement& placement, const std::vector<int>& simulated_as);
  void list_parts();
  void number_instances(const TaskGraph& graph);
  void index_predecessors(const TaskGraph& graph, TaskId task);
  std::optional<std::span<const TaskId>> gathered_on(TaskId task, int part) const;

  std::vector<Ranks> classes_;
  std::vector<int> part_of_;
  std::vector<SimulatedRank> ranks_;
  std::vector<std::vector<Participant>> participants_;
  std::vector<ParticipantIndex> participant_index_;
  std::vector<std::vector<Route>> routes_;  // by placement, in the order of their senders
  bool has_sends_ = false;
  std::vector<RankPairs> equal_senders_;
  std::vector<std::vector<int>> parts_of_;  // in the order of their first participants
  std::vector<std::vector<TaskId>> tasks_of_;
  std::vector<InstanceId> first_instance_{0};
  std::map<TaskId, std::map<int, std::vector<TaskId>>> gathered_;  // predecessors, by task and part
  std::optional<Cluster> guessed_for_;
};

}  // namespace streamsim
