#include "study/answer.h"

#include "serving/serve.h"

namespace streamsim {

Result answer(const Scenario& scenario, const RunOptions& options) {
  return is_serving(scenario) ? serve(scenario) : simulate(scenario, options);
}

bool is_feasible(const Result& result) {
  return result.memory.fits() && (!result.serving || (!result.serving->overloaded && result.serving->completed > 0));
}

}  // namespace streamsim
