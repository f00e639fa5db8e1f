#pragma once

// How many of a training step's micro-batches are built. engine/steady_state.h extends them to the rest.

#include "frontends/model/spec/model_step.h"
#include "graph/workload.h"
#include "schedule/schedule_spec.h"

namespace streamsim {

// Enough for most pipelines to fill, settle and repeat once. None are left out where that would save little, or where
// the schedule's order need not repeat.
MicroBatches first_to_build(const ModelStep& step, const ScheduleSpec& schedule);

// After `tried` reached no steady state. `period` is NoSteadyState's.
MicroBatches next_to_build(const ModelStep& step, const MicroBatches& tried, int period);

}  // namespace streamsim
