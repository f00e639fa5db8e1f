#pragma once

#include "frontends/result.h"
#include "report/json/json_writer.h"

namespace streamsim {

// The keys that --ops adds to a result.
void write_every_operator(JsonWriter& json, const Result& result);

void write_work_keys(JsonWriter& json, const Work& work);

}  // namespace streamsim
