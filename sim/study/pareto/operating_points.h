#pragma once

// The deployments and loads that could lie on a frontier, with their rates as the replicas' speeds foretell them.
#include "study/plan/replicas.h"

namespace streamsim {

// Output tokens a second.
struct TokenRates {
  double per_user = 0;
  double per_device = 0;
};

struct OperatingPoint {
  const ReplicaConfig* prefill;
  const ReplicaConfig* decode;  // the same one, where there is one pool
  std::array<int, 2> replicas;
  double clients;   // in flight, in all
  double rate;      // of requests a second
  double pressure;  // rises with the wait for a first token, among points with one `prefill`
  TokenRates estimate;

  bool is_split() const { return prefill != decode; }
};

// Batches of rising size on each pooled layout.
std::vector<OperatingPoint> pooled_points(const std::vector<const ReplicaConfig*>& configs, const PlanSpec& spec);

// Each pair of layouts in many sizes, with the batch at which the decode pool just takes what the prefill pool makes.
std::vector<OperatingPoint> split_points(const std::vector<const ReplicaConfig*>& configs, const PlanSpec& spec);

}  // namespace streamsim
