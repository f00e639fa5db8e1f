#pragma once

#include "scenario/fields.h"
#include "spec/scenario.h"

namespace streamsim {

// All of a scenario that has the key `replay`.
void read_replay(const Fields& fields, Scenario& scenario);

}  // namespace streamsim
