#pragma once

#include "report/html/page.h"
#include "report/views.h"
#include "serving/serving_result.h"

namespace streamsim {

// The caller adds the scenario's text.
Page run_page(const Scenario& scenario, const Result& result);
Page run_page(const Scenario& scenario, const ServingResult& serving);
Page run_page(const Scenario& scenario, const Comparison& comparison);

}  // namespace streamsim
