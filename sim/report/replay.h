#pragma once

#include <string>

#include "report/json_writer.h"
#include "report/views.h"

// The parts of a report that only a replay has.
namespace streamsim {

std::string describe_trace(const Scenario& scenario);
std::string describe_what_ifs(const Scenario& scenario, const ReplayFacts& facts);
std::string replay_sections(const Sides& sides);  // empty for any other result
void write_replay(JsonWriter& json, const ReplayFacts& facts);

}  // namespace streamsim
