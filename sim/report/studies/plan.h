#pragma once

// The reports of `plan`.
#include <set>
#include <string>

#include "report/json/json_writer.h"
#include "study/plan/plan.h"

namespace streamsim {

std::string text_report(const Plan& plan);
std::string text_report(const std::vector<PlanPoint>& points);

// The plans must have been made with describe_option.
std::string json_report(const Plan& plan);
std::string json_report(const std::vector<PlanPoint>& points);
std::string describe_option(const Scenario& scenario, const RunResult& result);

void write_settings(JsonWriter& json, const Combination& settings);

// What the text and the page share.
std::string question_of(const PlanSpec& spec);
std::string answer_of(const Plan& plan);
Words remarks_on(const Plan& plan);
std::set<LimitedTime> shown_metrics(const PlanSpec& spec);
std::string settings_text(const Combination& settings);  // "h100-sxm, tp 4, replicas 2"
std::string layout_text(Combination settings);

}  // namespace streamsim
