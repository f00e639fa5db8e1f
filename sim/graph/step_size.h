#pragma once

#include <cstdint>
#include <string>

#include "core/units.h"
#include "graph/workload.h"

namespace streamsim {

// What the time and the memory of a simulation follow.
struct StepSize {
  std::int64_t calls = 0;
  std::int64_t tasks = 0;
  std::int64_t operands = 0;   // the inputs, outputs and `after`s of the tasks
  std::int64_t instances = 0;  // tasks, on every simulated rank; one each until the ranks are folded
};

StepSize size_of(const Graph& block, std::int64_t calls);
StepSize size_of(const Workload& workload);

// At the peak of a search among schedules.
Bytes memory_to_simulate(const StepSize& size);

// The machine's memory, or the limit on the process if that is less.
Bytes memory_limit();

// Refuses a step that passes a limit, before the memory is taken.
void check_size(const StepSize& size, const std::string& key, Bytes memory = memory_limit());

}  // namespace streamsim
