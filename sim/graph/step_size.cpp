#include "graph/step_size.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "core/error.h"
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
  return {150 * size.calls + 200 * size.tasks + 30 * size.operands + 100 * size.instances};
}

Bytes memory_limit() {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  static const auto installed = static_cast<rlim_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return {static_cast<std::int64_t>(std::min(installed, address_space.rlim_cur))};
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
  if (const Bytes needed = memory_to_simulate(size); needed > memory)
    throw ScenarioError(key, fmt::format("simulating {} operators takes about {} of memory; the limit here is {}",
                                         with_commas(size.instances), to_text(needed), to_text(memory)));
}

}  // namespace streamsim
