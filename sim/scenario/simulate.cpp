#include "scenario/simulate.h"

#include <optional>

namespace streamsim {

Verdict verify(const Scenario& scenario, RunOptions options) {
  options.whole_timeline = true;
  try {
    const std::optional<Job> job =
        scenario.schedule.policy == Policy::program ? scenario.frontend->job(scenario, options) : std::nullopt;
    const Outcome outcome = job ? written_program(scenario, *job) : simulate(scenario, options).outcome;
    return verify(outcome.job, outcome.program);
  } catch (const UnsafeProgram& unsafe) {
    return unsafe.verdict;
  }
}

}  // namespace streamsim
