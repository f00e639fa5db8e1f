#pragma once

#include "report/html/page.h"
#include "study/calibrate/calibrate.h"
#include "study/plan/plan.h"
#include "study/sweep/sweep.h"

// The pages of questions that have no one timeline. The caller adds the scenario's text and the warnings.
namespace streamsim {

Page sweep_page(const Sweep& sweep);
Page plan_page(const Plan& plan);
Page plan_page(const std::vector<PlanPoint>& points);
void add_terms(Page& page);  // a section that spells out the short terms in the settings of a plan or a frontier
Page calibration_page(const Device& device, const std::vector<ModelFit>& fits);

}  // namespace streamsim
