#pragma once

// The reports of `plan`.
#include <set>
#include <string>

#include "report/json/json_writer.h"
#include "report/studies/plan_words.h"
#include "study/plan/plan.h"

namespace streamsim {

std::string text_report(const Plan& plan);
std::string text_report(const std::vector<PlanPoint>& points);

// The plans must have been made with describe_option.
std::string json_report(const Plan& plan);
std::string json_report(const std::vector<PlanPoint>& points);
std::string describe_option(const Scenario& scenario, const RunResult& result);

void write_settings(JsonWriter& json, const Combination& settings);
void write_figures(JsonWriter& json, const Option& option, const PlanSpec& spec);  // its devices, price and times

// What the text and the page share, of plans and of frontiers.
std::string limits_text(const PlanSpec& spec);
std::string question_of(const PlanSpec& spec);
std::string answer_of(const Plan& plan);
Words remarks_on(const Plan& plan);
Words unusable_devices_of(const Plan& plan);
Words savings_of(const Plan& plan);
std::set<LimitedTime> shown_metrics(const PlanSpec& spec);
std::string terms_text(std::string_view text);  // a section that spells out the short terms of this text

}  // namespace streamsim
