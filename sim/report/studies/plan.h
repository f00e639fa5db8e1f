#pragma once

#include <string>

#include "report/json/json_writer.h"
#include "report/studies/plan_words.h"

namespace streamsim {

std::string text_report(const Plan& plan);

// The plan must have been made with describe_result.
void write_plan(JsonWriter& json, const Plan& plan);
std::string describe_result(const Scenario& scenario, const Result& result);

void write_plan_settings(JsonWriter& json, const Combination& settings);

}  // namespace streamsim
