#pragma once

#include <string>

#include "report/html/page.h"
#include "report/json/json_writer.h"
#include "report/views.h"

namespace streamsim {

// What fusion did on the rank that ends last, and why it did no more. All are empty under `fusion: none`.
std::string fusion_section(const Scenario& scenario, const Result& result, Detail detail);
Page::Section fusion_page_section(const Scenario& scenario, const Result& result);
void write_fusion(JsonWriter& json, const Scenario& scenario, const Result& result, Detail detail);

}  // namespace streamsim
