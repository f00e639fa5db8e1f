#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "graph/task_graph.h"

namespace streamsim {

// A task on one simulated rank.
using InstanceId = std::uint32_t;
constexpr InstanceId no_instance = std::numeric_limits<InstanceId>::max();

// Ranks that are in all the same placements, and so can share a program. `splits` parts them further.
std::vector<Ranks> rank_classes(const std::vector<Placement>& placements, int devices,
                                const std::vector<Ranks>& splits = {});

struct SimulatedRank {
  Rank rank;
  int stands_for;  // equal ranks, itself included
  int part;        // its class, which indexes Program::parts
  double slowdown = 1;
};

// A simulated rank's place in a placement.
struct Seat {
  int rank;  // in Fleet::ranks()
  int footprint;
  int host;         // the rank that keeps count for its collective, or that of its sender
  int members;      // seats that share this host
  double slowdown;  // of the slowest straggler among them
};

// The ranks that the engine simulates: one for each set that does the same work among the same neighbours.
class Fleet {
 public:
  Fleet(const TaskGraph& graph, const Cluster& cluster, std::vector<Ranks> classes, bool fold);

  const std::vector<SimulatedRank>& ranks() const { return ranks_; }
  const std::vector<Ranks>& classes() const { return classes_; }

  const std::vector<TaskId>& tasks_of(int part) const { return tasks_of_[part]; }  // in the written order
  const std::vector<int>& parts_of(PlacementId placement) const { return parts_of_[placement]; }

  const std::vector<Seat>& seats(PlacementId placement) const { return seats_[placement]; }
  int seat_of(PlacementId placement, int rank) const { return seat_of_[placement * ranks_.size() + rank]; }  // or -1

  InstanceId instances() const { return first_instance_.back(); }
  InstanceId instance(TaskId task, int seat) const { return first_instance_[task] + seat; }
  TaskId task_of(InstanceId instance) const;

 private:
  void seat(const Placement& placement, const std::vector<int>& simulated_as);

  std::vector<Ranks> classes_;
  std::vector<SimulatedRank> ranks_;
  std::vector<std::vector<Seat>> seats_;
  std::vector<int> seat_of_;
  std::vector<std::vector<int>> parts_of_;
  std::vector<std::vector<TaskId>> tasks_of_;
  std::vector<InstanceId> first_instance_{0};
};

}  // namespace streamsim
