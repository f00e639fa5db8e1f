#pragma once

#include "config/fields.h"
#include "frontends/dataflow/dataflow_spec.h"

namespace streamsim {

namespace keys {
extern const Section dataflow_scenario, dataflow, field, stage, task_cost;
}

DataflowSpec read_dataflow(const Node& node);  // as it is written: its rules are checked when it runs

}  // namespace streamsim
