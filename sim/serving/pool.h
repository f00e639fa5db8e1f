// Equal replicas behind one router, which picks among all their dp ranks.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "scenario/scenario.h"
#include "serving/replica.h"

namespace streamsim {

// Ranks of dp that share no collective count as replicas of their own.
class ReplicaPool {
 public:
  // A dp rank, counted over the whole pool.
  using RankId = int;

  ReplicaPool(const Scenario& scenario, std::size_t index, OutputLog& output, StepTimeCache& steps, bool keeps_runs,
              double slowdown = 1);

  RankId route(const Prefix& prefix);
  int replica_of(RankId rank) const { return rank / ranks_each_; }
  std::size_t ranks() const { return replicas_.size() * ranks_each_; }
  int ranks_in_a_replica() const { return ranks_each_; }
  Replica& replica(int index) { return replicas_[index]; }
  Scheduler& rank(RankId id) { return replicas_[replica_of(id)].ranks()[id % ranks_each_]; }

  double step_error(bool with_prompts) const { return times_->error(with_prompts); }
  const StepSimulator& simulator() const { return times_->simulator(); }
  const CacheSize& cache() const { return cache_; }
  std::int64_t longest_sequence() const { return longest_; }  // that a rank's cache holds
  // `length` is the mean of the sequences.
  PoolUse use(Time makespan, std::int64_t length) &&;

 private:
  std::unique_ptr<StepTimes> times_;  // the replicas point to these two
  std::unique_ptr<SchedulerRules> rules_;
  CacheSize cache_;
  std::int64_t longest_ = 0;
  int ranks_each_ = 1;
  int ranks_as_written_ = 1;  // in a replica of the scenario
  std::vector<std::vector<StepRun>> runs_;
  std::vector<Replica> replicas_;
  Router router_;
  RankId last_routed_ = -1;
};

}  // namespace streamsim
