#pragma once

// Scenarios near a measured run that lean on other constants: one sequence on the host, long ones on attention, and
// more devices on the collectives. A fit's doubt is taken over them, and the next run to measure is one of them.

#include <vector>

#include "study/fit_software/fit_software.h"

namespace streamsim::fitting {

struct Probe {
  MeasuredRun run;  // whose measurements only name the keys
  NextRun advice;
};

// Some may be refused, or not fit. None for a source other than a model.
std::vector<Probe> probes_near(const MeasuredRun& run, const Scenario& scenario);

}  // namespace streamsim::fitting
