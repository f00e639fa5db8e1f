#pragma once

#include <string>

#include "report/views.h"
#include "schedule/verify/verify.h"

namespace streamsim {

std::string text_report(const Scenario& scenario, const Result& result, Detail detail);
std::string text_report(const Scenario& scenario, const Comparison& comparison, Detail detail);

std::string short_report(const Scenario& scenario, const Comparison& comparison);  // at most 50 lines
std::string text_report(const Verdict& verdict);

}  // namespace streamsim
