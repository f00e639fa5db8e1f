#pragma once

// Runs any scenario: one step, or a workload of requests.

#include <variant>

#include "core/metrics.h"
#include "scenario/simulate.h"
#include "serving/serving_result.h"

namespace streamsim {

using RunResult = std::variant<Result, ServingResult>;

// Throws as simulate() does.
RunResult answer(const Scenario& scenario, const RunOptions& options = {});

inline const ServingResult* serving_of(const RunResult& result) { return std::get_if<ServingResult>(&result); }
const Resources& resources_of(const RunResult& result);
Metrics metrics_of(const Scenario& scenario, const RunResult& result);

// It fits and, where it serves, keeps up with its load and completes a request.
bool is_feasible(const RunResult& result);

}  // namespace streamsim
