#include "study/sweep/sweep.h"

#include "core/text.h"
#include "study/answer.h"

namespace streamsim {
namespace {

Axes axes_of(const Document& document) {
  const Node* map = document.find("sweep");
  Axes axes = map ? read_axes(*map) : Axes{};
  if (axes.empty())
    document.blame({"sweep", "there is nothing to sweep; write 'sweep: {workload.batch: [1, 8, 64]}', with any keys"});
  return axes;
}

}  // namespace

Sweep::Sweep(const Document& document) : axes_(axes_of(document)), base_(document.without("sweep")) {}

Simulated Sweep::simulate(std::size_t point, const RunOptions& options) const {
  const Document document = base_.with_values(combination(axes_, point));
  Scenario scenario = document.scenario();
  try {
    Result result = answer(scenario, options);
    return {std::move(scenario), std::move(result)};
  } catch (const UnsafeProgram& unsafe) {
    document.blame({"schedule.program", "the program is unsafe: " + unsafe.verdict.hazards.front()});
  } catch (const ScenarioError& error) {
    document.blame(error);
  }
}

PointOutcome Sweep::run(std::size_t point, const RunOptions& options) const {
  try {
    return simulate(point, options);
  } catch (const InputError& error) {
    return split(error.what(), '\n').front();
  } catch (const std::logic_error& error) {
    return std::string("internal error: ") + error.what();
  }
}

}  // namespace streamsim
