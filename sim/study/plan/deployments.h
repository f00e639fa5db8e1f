#pragma once

// The ways to deploy a server, each with the sizes that it can take and a bound on how small it can be.
#include "study/plan/replicas.h"

namespace streamsim {

struct DeploymentSize {
  std::array<int, 2> replicas;
  int devices;
  double cost;
};

// One pool, or a prefill pool and a decode pool, with the counts of replicas left open.
struct Deployment {
  Combination start;
  std::vector<ReplicaConfig> pools;
  std::array<bool, 2> pins_replicas{};
  std::vector<DeploymentSize> sizes;  // each larger than the last, up to plan.max_devices
  int first = 0;                      // the least size that the bounds do not rule out
  std::string bound;                  // why they rule out those before it
  RejectReason bound_rejection = RejectReason::load;

  PoolRole role(std::size_t pool) const { return static_cast<PoolRole>(pools.size() - 1 + pool); }
  Combination settings() const;
  Combination settings(const DeploymentSize& size) const;
};

std::optional<Time> tpot_limit(const PlanSpec& spec);  // the tightest

// Each pooled layout, and for each combination of plan.vary the most efficient pair of pools.
std::vector<Deployment> deployments_of(Evaluator& evaluator);

}  // namespace streamsim
