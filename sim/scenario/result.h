#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/analysis/breakdown.h"
#include "engine/analysis/critical_path.h"
#include "engine/analysis/memory.h"
#include "frontends/dataflow/lane_use.h"
#include "frontends/model/model_facts.h"
#include "frontends/replay/replay_facts.h"
#include "schedule/search/outcome.h"
#include "serving/serving_result.h"

namespace streamsim {

struct Throughput {
  double tokens_per_s = 0;  // of the whole cluster
  double mfu = 0;           // the model's matrix arithmetic over the cluster's peak
};

struct TrainingFacts {
  Time bubble;                 // idle on the busiest rank of a pipeline
  double model_flops = 0;      // of a step: three times the forward pass's matrix work
  std::optional<double> days;  // for the token budget
  std::optional<double> price;
  std::vector<MemoryUse> stages;  // the fullest rank of each
};

struct Result {
  Outcome outcome;
  std::vector<Candidate> candidates;  // as they were tried
  std::vector<Rewrite> allowed_rewrites;
  Time serial_makespan;
  Time lower_bound;
  Breakdown breakdown;  // these three are of timeline.last_rank
  Totals totals;
  SyncCounts syncs;
  MemoryUse memory;
  std::vector<PathStep> critical_path;
  std::optional<ModelFacts> model;
  std::optional<Throughput> throughput;       // for a whole model
  std::optional<std::int64_t> largest_batch;  // that fits, for the whole cluster; 0 where none does
  std::optional<TrainingFacts> training;
  std::optional<LaneUse> lanes;          // for a dataflow program
  std::optional<ServingResult> serving;  // then there is no outcome, and only memory, model and price go with it
  std::optional<ReplayFacts> replay;
  std::optional<double> price_per_hour;
  std::vector<std::string> warnings;

  Time makespan() const { return serving ? serving->makespan : outcome.timeline.makespan; }
  double gap() const { return share(makespan() - lower_bound, lower_bound); }
};

}  // namespace streamsim
