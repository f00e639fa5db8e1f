#pragma once

// What the runs of a finished fit leave open.

#include <vector>

#include "study/fit_software/estimate.h"
#include "study/fit_software/probes.h"

namespace streamsim::fitting {

// Fills `constants` and `confounded`.
void describe_constants(const LinearModel& model, SoftwareFit& fit);

// Fills `doubt`, `run_error` and `next`. `probed` has the observations that the probes would give.
void weigh_doubt(const LinearModel& model, const LinearModel& probed, const std::vector<Probe>& probes,
                 SoftwareFit& fit);

// The runs as the linear model predicts them from the other sources, or from the other runs where all have one source.
std::vector<ScoredRun> held_apart(const LinearModel& model, std::vector<ScoredRun> runs);

}  // namespace streamsim::fitting
