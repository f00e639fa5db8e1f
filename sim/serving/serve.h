#pragma once

// Serving: requests arrive, are routed to replicas, and are batched step by step until all are answered.
#include <array>

#include "scenario/scenario.h"
#include "serving/serving_result.h"

namespace streamsim {

class StepTimeCache;

struct ServeOptions {
  bool keeps_runs = false;                 // each replica's steps, for a timeline
  std::array<StepTimeCache*, 2> caches{};  // of each pool, where a study keeps them
  double slowdown = 1;                     // a factor on the time of every step, to try a margin
};

// Runs the requests of a serving scenario through its pools. Throws ScenarioError.
ServingResult serve(const Scenario& scenario, const ServeOptions& given = {});

}  // namespace streamsim
