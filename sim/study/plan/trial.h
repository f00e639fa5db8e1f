#pragma once

// One size of a deployment, tried in earnest: where the software's own batch limits miss, others are searched.
#include "study/plan/deployments.h"

namespace streamsim {

using PoolLimits = std::array<BatchLimits, 2>;

// The run that came nearest to the limits.
struct SizeTrial {
  Evaluation evaluation;
  PoolLimits limits;

  friend auto fields_of(SizeTrial& trial) { return std::tie(trial.evaluation, trial.limits); }
};

// On any thread. Throws as Evaluator::evaluate does.
SizeTrial run_trial(const Evaluator& evaluator, const Deployment& deployment, const ReplicaCounts& counts);

Combination settings_of(const Deployment& deployment, const PoolLimits& limits);  // those that are not the usual ones

// How a run missed, as factors on what it was allowed. Up to 1 is no miss.
struct Misses {
  double queue = 0;  // the first token, or the load
  double tpot = 0;
  double worst = 0;
};
Misses misses_of(const Performance& performance, const PlanSpec& spec);

// Whether a pool of a run that failed needs more replicas. At least one does.
struct Shortage {
  bool is_short = false;
  bool beside_any = false;  // the other pool had no part in it
  double factor = 1;        // a guess of by how much
};
std::array<Shortage, 2> shortages_of(const Deployment& deployment, const SizeTrial& trial, const PlanSpec& spec);

}  // namespace streamsim
