#pragma once

#include "scenario/simulate.h"

namespace streamsim {

// Serves a serving scenario's requests, and simulates any other. Throws as simulate() does.
Result answer(const Scenario& scenario, const RunOptions& options = {});

// It fits and, where it serves, keeps up with its load and completes a request.
bool is_feasible(const Result& result);

}  // namespace streamsim
