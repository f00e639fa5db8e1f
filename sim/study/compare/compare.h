#pragma once

#include "scenario/simulate.h"

namespace streamsim {

// One stream against the best schedule, with every rewrite allowed unless the scenario says otherwise.
Comparison compare(const Scenario& scenario, const RunOptions& options = {});

}  // namespace streamsim
