#pragma once

// The trade between speed for a user and output for a device: the deployments of a server that no other beats in both.
#include "study/plan/plan.h"

namespace streamsim {

// The frontier of one kind of device, with prefill and decode in one pool or in two.
struct Curve {
  std::string device;
  bool is_split = false;
  std::vector<Option> points;
};

// Each point was simulated, meets plan.limits and has steady rates. Lists of them start with the slowest for a user.
struct Frontier {
  PlanSpec spec;
  Document document;           // a point's settings on this are its scenario
  std::vector<Option> points;  // of all the curves together
  std::vector<Curve> curves;
  std::optional<Option> closest;  // with no points: one that failed, and its reason
  Words warnings;
};

// It takes a plan's keys, and chooses the load itself. `describe` is not used. Throws InputError as make_plan does.
Frontier make_frontier(const Document& document, const PlanOptions& options = {});

}  // namespace streamsim
