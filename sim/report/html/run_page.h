#pragma once

#include "report/html/page.h"
#include "report/views.h"

namespace streamsim {

// The page of one step, which is not a serving run. The caller adds the scenario's text.
Page run_page(const Scenario& scenario, const Result& result);
Page run_page(const Scenario& scenario, const Comparison& comparison);

}  // namespace streamsim
