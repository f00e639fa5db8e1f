#pragma once

// From a frontend's graph to the engine's input: passes, rank folding and costs.

#include <cstdint>
#include <optional>

#include "engine/job.h"
#include "schedule/search/search_space.h"
#include "schedule/setup.h"

namespace streamsim {

// Empty where one of the rewrites finds nothing to apply to.
std::optional<Job> make_job(const Setup& setup, const SearchSpace& space, const Rewrites& rewrites);

// The same for `schedule.rewrites`, or for none. Throws ScenarioError where those do not apply.
Job written_job(const Setup& setup, const SearchSpace& space);

// With equal ranks folded, and neither costs nor rules yet.
Job unpriced_job(Workload workload, const Cluster& cluster, std::int64_t guess_above = RankFolding::never_guess);

inline CostOptions cost_options(const Rewrites& rewrites) {
  return {.comm_sms = rewrites.comm_sms, .backend = rewrites.backend};
}

Job repriced(Job job, const CostOptions& options);
Job refolded(Job job, const Cluster& cluster, const Program& program, bool fold);

}  // namespace streamsim
