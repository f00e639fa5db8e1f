#pragma once

// The reports of a serving run, but for its JSON and its page.

#include <string>

#include "core/page.h"
#include "scenario/scenario.h"
#include "serving/serving_result.h"

namespace streamsim {

std::string text_report(const Scenario& scenario, const ServingResult& serving);
std::string requests_csv(const ServingResult& serving);
Page::Table latency_table(const ServingResult& serving);

}  // namespace streamsim
