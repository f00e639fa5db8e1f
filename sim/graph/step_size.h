#pragma once

// Counts a step before it is unrolled, so that one that is too large is refused at once, and not when memory runs out.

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

// Fitted to the peaks of searches on one thread, which it meets within a fifth. A fixed policy takes about a third
// less.
Bytes memory_to_simulate(const StepSize& size);

// The least of the machine's memory, its container's, and the limits on the process.
Bytes memory_limit();

// These throw ScenarioError at `key`. `activity` begins the message.
void check_memory(Bytes needed, const std::string& activity, const std::string& key, Bytes memory = memory_limit());
void check_size(const StepSize& size, const std::string& key, Bytes memory = memory_limit());

}  // namespace streamsim
