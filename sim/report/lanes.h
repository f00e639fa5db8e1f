#pragma once

#include <string>

#include "report/html/page.h"
#include "report/json/json_writer.h"
#include "report/views.h"

// The parts of a report that only a dataflow program has.
namespace streamsim {

std::string lane_figures(const Sides& sides);
Page::Section stages_section(const Side& side);
std::string lane_verdict(const Comparison& comparison);
void write_lanes(JsonWriter& json, const LaneUse& use);

}  // namespace streamsim
