#pragma once

#include <string>

#include "report/json/json_writer.h"
#include "scenario/result.h"
#include "scenario/scenario.h"

namespace streamsim {

std::string describe(const RequestsSpec& requests);

std::string serving_text(const Scenario& scenario, const Result& result);
void write_serving(JsonWriter& json, const ServingSpec& spec, const ServingResult& serving);
std::string requests_csv(const ServingResult& serving);

}  // namespace streamsim
