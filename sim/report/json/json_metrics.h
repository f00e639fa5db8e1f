#pragma once

#include "core/metrics.h"
#include "report/json/json_writer.h"

namespace streamsim {

// Writes the metrics into the open object, nested by their dotted keys. An object inside another takes one line.
void write_members(JsonWriter& json, const Metrics& metrics);

}  // namespace streamsim
