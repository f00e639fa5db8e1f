#pragma once

#include "study/plan/plan_replicas.h"

namespace streamsim {

// One size of a deployment.
struct Rung {
  std::array<int, 2> replicas;
  int devices;
  double cost;
};

// Deployments that differ only in their replicas: of one pool, or of a prefill pool and a decode pool.
struct Ladder {
  Combination start;
  std::vector<ReplicaConfig> pools;
  std::array<bool, 2> pins_replicas{};
  std::vector<Rung> rungs;  // each larger than the last, up to plan.max_devices
  int first = 0;            // the least rung that the bounds leave a chance
  std::string bound;        // why none before it has one
  Loss bound_loss = Loss::load;

  Duty duty(std::size_t pool) const { return static_cast<Duty>(pools.size() - 1 + pool); }
  Combination settings() const;
  Combination settings(const Rung& rung) const;
};

std::optional<Time> tpot_limit(const PlanSpec& spec);  // the tightest

// Each pooled layout, and for each combination of plan.vary the most efficient pair of pools.
std::vector<Ladder> ladders_of(Ledger& ledger);

}  // namespace streamsim
