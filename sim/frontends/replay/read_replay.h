#pragma once

#include "config/fields.h"
#include "scenario/scenario.h"

namespace streamsim {

namespace keys {
extern const Section replay_scenario, replay;
}

// All of a scenario that has the key `replay`.
void read_replay(const Fields& fields, Scenario& scenario);

}  // namespace streamsim
