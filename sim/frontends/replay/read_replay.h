#pragma once

#include "config/fields.h"
#include "frontends/replay/replay_spec.h"
#include "schedule/setup.h"

namespace streamsim {

namespace keys {
extern const Section replay_scenario, replay;
}

// The `schedule` of any recorded trace, whose default is to keep its streams.
ScheduleSpec read_trace_schedule(const Fields& scenario, int devices);

// All of a scenario that has the key `replay`.
ReplaySpec read_replay(const Fields& fields, Setup& setup);

}  // namespace streamsim
