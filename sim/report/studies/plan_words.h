#pragma once

#include <set>
#include <string>

#include "study/plan/plan.h"

// What the text and the page both say of a plan.
namespace streamsim {

std::string question_of(const PlanSpec& spec);
std::string answer_of(const Plan& plan);
Words remarks_on(const Plan& plan);

std::set<Metric> shown_metrics(const PlanSpec& spec);
std::string settings_text(const Combination& settings);  // "h100-sxm, tp 4, replicas 2"
std::string layout_text(Combination settings);

}  // namespace streamsim
