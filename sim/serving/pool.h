#pragma once

// Equal replicas behind one router.

#include <memory>
#include <vector>

#include "scenario/scenario.h"
#include "serving/replica.h"

namespace streamsim {

// Equal replicas behind a router. Groups of dp that share no collective count as replicas of their own.
class ReplicaPool {
 public:
  ReplicaPool(const Scenario& scenario, std::size_t index);

  int route();  // the replica for the next request
  Replica& replica(int index) { return replicas_[index]; }

  double step_error(Phase phase) const { return times_->error(phase); }
  const HostModel& host() const { return times_->timing().host(); }
  const CacheSize& cache() const { return cache_; }
  std::int64_t longest_sequence() const { return longest_; }
  PoolUse use(Time makespan) const;

 private:
  std::unique_ptr<StepTimes> times_;  // the replicas point to these two
  std::unique_ptr<ReplicaRules> rules_;
  CacheSize cache_;
  std::int64_t longest_ = 0;
  std::vector<Replica> replicas_;
  Router router_;
  int last_routed_ = -1;
};

}  // namespace streamsim
