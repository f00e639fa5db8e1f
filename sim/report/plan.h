#pragma once

#include <string>

#include "report/json_writer.h"
#include "study/plan.h"

namespace streamsim {

std::string text_report(const Plan& plan);

// The plan must have been made with describe_result.
void write_plan(JsonWriter& json, const Plan& plan);
std::string describe_result(const Scenario& scenario, const Result& result);

void write_plan_settings(JsonWriter& json, const Combination& settings);
std::string settings_text(const Combination& settings);  // "h100-sxm, tp 4, replicas 2"

}  // namespace streamsim
