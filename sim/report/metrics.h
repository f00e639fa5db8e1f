#pragma once

#include "study/validate/validate.h"

namespace streamsim {

// Every number of the result's JSON. An item of a list is under its index, as in `serving.pools.0.busy`.
Metrics metrics_of(const Scenario& scenario, const Result& result);

}  // namespace streamsim
