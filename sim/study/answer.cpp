#include "study/answer.h"

#include "serving/serve.h"
#include "serving/serving_summary.h"

namespace streamsim {

RunResult answer(const Scenario& scenario, const RunOptions& options) {
  if (is_serving(scenario)) return serve(scenario);
  return simulate(scenario, options);
}

const Resources& resources_of(const RunResult& result) {
  return *std::visit([](const Resources& resources) { return &resources; }, result);
}

Metrics metrics_of(const Scenario& scenario, const RunResult& result) {
  const auto* step = std::get_if<Result>(&result);
  return step ? metrics_of(scenario, *step, Detail::summary) : metrics_of(scenario, std::get<ServingResult>(result));
}

bool is_feasible(const RunResult& result) {
  const ServingResult* serving = serving_of(result);
  return resources_of(result).memory.fits() && (!serving || (!serving->overloaded && serving->completed > 0));
}

}  // namespace streamsim
