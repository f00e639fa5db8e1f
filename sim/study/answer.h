#pragma once

#include "scenario/simulate.h"

namespace streamsim {

// Serves a serving scenario's requests, and simulates any other. Throws as simulate() does.
Result answer(const Scenario& scenario, const RunOptions& options = {});

// It does not fit, is overloaded, or completes no request.
bool is_no(const Result& result);

}  // namespace streamsim
