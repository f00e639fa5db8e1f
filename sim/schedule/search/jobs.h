#pragma once

#include <optional>

#include "engine/job.h"
#include "scenario/scenario.h"

namespace streamsim {

TimingModel timing_of(const Scenario& scenario);

// The scenario's graph, rewritten and priced. Empty where one of the rewrites finds nothing to apply to.
std::optional<Job> make_job(const Scenario& scenario, const Rewrites& rewrites);

// The same for schedule.rewrites, or for none. Throws ScenarioError where those do not apply.
Job written_job(const Scenario& scenario);

// With equal ranks folded, and neither costs nor rules yet.
Job unpriced_job(Workload workload, const Cluster& cluster, std::int64_t guess_above = RankFolding::never_guess);

Job repriced(Job job, const Scenario& scenario, const CostOptions& options);
Job refolded(Job job, const Cluster& cluster, const Program& program, bool fold);

}  // namespace streamsim
