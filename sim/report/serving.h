#pragma once

// The reports of a serving run, but for its JSON and its page.

#include <string>

#include "core/page.h"
#include "scenario/scenario.h"
#include "serving/serving_result.h"

namespace streamsim {

std::string text_report(const Scenario& scenario, const ServingResult& serving);
std::string requests_csv(const ServingResult& serving);
Words why_it_does_not_start(const ServingResult& serving);  // a sentence, or none

// For Perfetto: a slice for each step of each replica, whose runs the result must have kept.
std::string trace_report(const Scenario& scenario, const ServingResult& serving);

Page::Table latency_table(const ServingResult& serving);

}  // namespace streamsim
