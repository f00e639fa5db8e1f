#include "graph/step_size.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"

namespace streamsim {

StepSize size_of(const Graph& block, std::int64_t calls) {
  std::int64_t operands = 0;
  for (const Operator& op : block.operators)
    operands += std::ssize(op.inputs) + std::ssize(op.outputs) + std::ssize(op.after);
  const std::int64_t tasks = calls * std::ssize(block.operators);
  return {calls, tasks, calls * operands, tasks};
}

StepSize size_of(const Workload& workload) {
  std::vector<std::int64_t> calls(workload.blocks.size());
  for (const Call& call : workload.calls) ++calls[call.block];
  StepSize size{.calls = std::ssize(workload.calls)};
  for (std::size_t block = 0; block < calls.size(); ++block) {
    const StepSize of_block = size_of(workload.blocks[block], calls[block]);
    size.tasks += of_block.tasks;
    size.operands += of_block.operands;
  }
  size.instances = size.tasks;
  return size;
}

Bytes memory_to_simulate(const StepSize& size) {
  return {70 * size.calls + 300 * size.tasks + 30 * size.operands + 130 * size.instances};
}

Bytes memory_limit() {
  static const Bytes limit = [] {
    auto least = static_cast<rlim_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA})
      if (rlimit set{}; getrlimit(resource, &set) == 0) least = std::min(least, set.rlim_cur);
    // The file is missing outside a container, and says "max" in one that has no limit.
    if (rlim_t container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container)
      least = std::min(least, container);
    return Bytes{static_cast<std::int64_t>(least)};
  }();
  return limit;
}

void check_memory(Bytes needed, const std::string& activity, const std::string& key, Bytes memory) {
  if (needed > memory)
    throw ScenarioError(key, fmt::format("{} takes about {} of memory; the limit here is {}", activity, to_text(needed),
                                         to_text(memory)));
}

void check_size(const StepSize& size, const std::string& key, Bytes memory) {
  const auto need_at_most = [&](std::int64_t count, std::int64_t limit, std::string_view who, std::string_view what) {
    if (count > limit)
      throw ScenarioError(key,
                          fmt::format("{} {} {}; the limit is {}", who, with_commas(count), what, with_commas(limit)));
  };
  need_at_most(size.tasks, limits::tasks, "the step has", "operators");
  need_at_most(size.operands, limits::operands, "the step's operators have", "inputs and outputs in all");
  need_at_most(size.instances, limits::instances, "the distinct ranks run", "operators in all");
  check_memory(memory_to_simulate(size), fmt::format("simulating {} operators", with_commas(size.instances)), key,
               memory);
}

}  // namespace streamsim
