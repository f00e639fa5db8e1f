#pragma once

#include <string>
#include <variant>

#include "cost/timing_spec.h"
#include "frontends/dataflow/dataflow_spec.h"
#include "frontends/graph/graph_spec.h"
#include "frontends/model/spec/model_step.h"
#include "frontends/replay/replay_spec.h"
#include "hardware/device.h"
#include "schedule/schedule_spec.h"

namespace streamsim {

struct Scenario {
  std::string name;
  Cluster cluster;
  std::variant<ModelStep, GraphSpec, DataflowSpec, ReplaySpec> source;
  TimingSpec timing;
  ScheduleSpec schedule;
};

inline Fusion fusion_of(const Scenario& scenario) {
  if (const auto* step = std::get_if<ModelStep>(&scenario.source)) return step->software.fusion;
  const auto* graph = std::get_if<GraphSpec>(&scenario.source);
  return graph ? graph->fusion : Fusion::none;
}

inline bool is_dataflow(const Scenario& scenario) { return std::holds_alternative<DataflowSpec>(scenario.source); }

inline bool is_replay(const Scenario& scenario) { return std::holds_alternative<ReplaySpec>(scenario.source); }

inline bool is_training(const Scenario& scenario) {
  const auto* step = std::get_if<ModelStep>(&scenario.source);
  return step != nullptr && step->workload.phase == Phase::train;
}

inline bool is_serving(const Scenario& scenario) {
  const auto* step = std::get_if<ModelStep>(&scenario.source);
  return step != nullptr && step->serving.has_value();
}

}  // namespace streamsim
