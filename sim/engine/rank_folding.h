#pragma once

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

// A simulated rank's place in a placement.
struct Participant {
  int rank;  // in RankFolding::ranks()
  int footprint;
  int host;         // the rank that keeps count for its collective, or that of its sender
  int members;      // participants that share this host
  double slowdown;  // of the slowest straggler among them
};

// Which participant of a placement each simulated rank has, in space that follows the participants and not the folding.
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

// The ranks that the engine simulates: one for each set that does the same work among the same neighbours.
class RankFolding {
 public:
  static constexpr std::int64_t never_guess = std::numeric_limits<std::int64_t>::max();

  // See fold_ranks for the guess.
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

  // For the receivers of a placement: the host of a participant, and another rank that is guessed to send just as it
  // does.
  using Twins = std::vector<std::pair<int, int>>;
  const Twins& twins(PlacementId placement) const { return twins_[placement]; }
  bool is_guess() const { return guessed_for_.has_value(); }
  RankFolding without_guess(const TaskGraph& graph) const { return {graph, *guessed_for_, classes_, true}; }

 private:
  static constexpr std::size_t few_predecessors = 16;

  void add_participants(const Placement& placement, const std::vector<int>& simulated_as);
  void note_twins(PlacementId id, const Placement& placement, const std::vector<int>& simulated_as);
  void list_parts();
  void number_instances(const TaskGraph& graph);
  void index_predecessors(const TaskGraph& graph, TaskId task);
  std::optional<std::span<const TaskId>> gathered_on(TaskId task, int part) const;

  std::vector<Ranks> classes_;
  std::vector<int> part_of_;
  std::vector<SimulatedRank> ranks_;
  std::vector<std::vector<Participant>> participants_;
  std::vector<ParticipantIndex> participant_index_;
  std::vector<Twins> twins_;
  std::vector<std::vector<int>> parts_of_;  // in the order of their first participants
  std::vector<std::vector<TaskId>> tasks_of_;
  std::vector<InstanceId> first_instance_{0};
  std::map<TaskId, std::map<int, std::vector<TaskId>>> gathered_;  // predecessors, by task and part
  std::optional<Cluster> guessed_for_;
};

}  // namespace streamsim
