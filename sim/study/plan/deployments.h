#pragma once

// The ways to deploy a server, and what is known of how many replicas each needs. Counts include the spare ones.
#include <set>

#include "study/plan/replicas.h"

namespace streamsim {

// A layout in one role. It is shared by all the deployments that use it, so that what one shows spares the others.
struct PoolChoice {
  PoolChoice(ReplicaConfig layout, const PlanSpec& spec);

  ReplicaConfig config;
  int fewest = 1;  // these two are what the scenario allows
  int most = 1;
  int bound = 1;  // the fewest that could do the work, by the speed of a replica
  RejectReason bound_rejection = RejectReason::load;
  std::string bound_reason;
  double expected = 1;  // the best guess so far, which only steers the search
  int failed = 0;       // the most that have fallen short, whatever the other pool
};

using ReplicaCounts = std::array<int, 2>;  // by pool

// One pool, or a prefill pool and a decode pool, with the counts of replicas left open. More replicas are taken never
// to do worse.
struct Deployment {
  Combination start;
  std::vector<PoolChoice*> pools;
  Combination decode_device;     // where it differs from the cluster's
  ReplicaCounts failed{};        // the most that have fallen short beside this other pool
  std::optional<double> passed;  // the least cost at which it was feasible
  std::set<ReplicaCounts> simulated;

  // That may be feasible. Once it has been, only simulations count and the bounds do not.
  ReplicaCounts least(bool trusts_bounds) const;
  ReplicaCounts expected() const;

  // From these counts, adds replicas to the pool that is shortest of them for as long as they can be had.
  ReplicaCounts grown(ReplicaCounts counts, double budget, int max_devices) const;
  bool allows(const ReplicaCounts& counts, double budget, int max_devices) const;

  double cost(const ReplicaCounts& counts) const;
  Hardware hardware(const ReplicaCounts& counts) const;
  Combination settings(const ReplicaCounts& counts) const;
};

// Each pooled layout, and each pair of a prefill and a decode layout, on one kind of device.
std::vector<Deployment> deployments_on(std::size_t kind, std::vector<PoolChoice>& choices, const Evaluator& evaluator);

// Pairs across two kinds of device, of the layouts that are expected to cost least on each.
std::vector<Deployment> mixed_deployments(std::vector<PoolChoice>& choices, const Evaluator& evaluator);

}  // namespace streamsim
