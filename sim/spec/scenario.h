#pragma once

#include <string>
#include <variant>

#include "hardware/device.h"
#include "spec/graph_spec.h"
#include "spec/model_step.h"
#include "spec/schedule_spec.h"
#include "spec/timing_spec.h"

namespace streamsim {

struct Scenario {
  std::string name;
  Cluster cluster;
  std::variant<ModelStep, GraphSpec> source;
  TimingSpec timing;
  ScheduleSpec schedule;
};

}  // namespace streamsim
