#pragma once

// What reports say of a serving run.

#include <string>

#include "frontends/model/spec/serving.h"
#include "frontends/summary.h"
#include "scenario/scenario.h"
#include "serving/serving_result.h"

namespace streamsim {

Metrics metrics_of(const Scenario& scenario, const ServingResult& serving);
Facts describe(const Scenario& scenario, const ServingResult& serving);
std::string describe(const RequestsSpec& requests);
std::string pool_name(const ServingSpec& spec, std::size_t index);  // "all", "prefill" or "decode"

}  // namespace streamsim
