#pragma once

#include <string>

#include "report/json/json_writer.h"
#include "report/views.h"

// The parts of a report that only a replay has.
namespace streamsim {

std::string describe_trace(const Scenario& scenario);
std::string describe_what_ifs(const Scenario& scenario, const ReplayFacts& facts);
std::string replay_sections(const Sides& sides);    // empty for any other result
std::string replay_path_section(const Side& side);  // the critical path, summed: most of its steps are the host's
void write_replay(JsonWriter& json, const ReplayFacts& facts);

}  // namespace streamsim
