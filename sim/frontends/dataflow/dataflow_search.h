#pragma once

#include "core/text.h"
#include "frontends/dataflow/lane_use.h"
#include "schedule/search/search.h"

namespace streamsim {

struct DataflowChoice {
  Choice choice;
  LaneUse use;
  Words warnings;
};

// Chooses the splits and the shape that the scenario's program leaves open, by simulated makespan. The result is one
// persistent kernel, or under the serial policy a kernel for each stage; the serial makespan is always the latter's.
DataflowChoice choose_dataflow(const Setup& setup, const DataflowSpec& written, int jobs);

}  // namespace streamsim
