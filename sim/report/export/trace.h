#pragma once

#include <string>

#include "report/views.h"

namespace streamsim {

// The Chrome trace format, which Perfetto opens: a process for each simulated rank of each side, a track for each
// stream, and an arrow for each wait.
std::string trace_report(const Sides& sides);

}  // namespace streamsim
