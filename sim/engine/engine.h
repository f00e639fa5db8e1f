#pragma once

#include "engine/timeline.h"

namespace streamsim {

// Runs the program on every simulated rank. Throws Deadlock, naming the cycle, where it cannot finish.
Timeline execute(const Job& job, const Program& program);

}  // namespace streamsim
