#pragma once

#include "config/fields.h"
#include "frontends/replay/replay_spec.h"
#include "schedule/setup.h"

namespace streamsim {

namespace keys {
extern const Section replay_scenario, replay;
}

// All of a scenario that has the key `replay`.
ReplaySpec read_replay(const Fields& fields, Setup& setup);

}  // namespace streamsim
