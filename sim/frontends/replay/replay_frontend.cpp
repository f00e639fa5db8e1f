#include "frontends/replay/replay_frontend.h"

#include "frontends/replay/read_replay.h"
#include "frontends/replay/replay_search.h"
#include "frontends/replay/replay_summary.h"

namespace streamsim {

std::shared_ptr<const Frontend> ReplayFrontend::read(const Fields& scenario, Setup& setup) {
  return std::make_shared<ReplayFrontend>(read_replay(scenario, setup));
}

Result ReplayFrontend::simulate(const Setup& setup, const RunOptions& options) const {
  ReplayFacts facts;
  Result result = result_of(setup, choose_replay(setup, replay_job(setup, spec_, facts), options.jobs), options);
  result.syncs = device_syncs(result.outcome.program, result.last_program());
  result.summary = std::make_shared<ReplaySummary>(setup, spec_, std::move(facts));
  return result;
}

std::optional<Job> ReplayFrontend::job(const Setup& setup, const RunOptions& /*options*/) const {
  ReplayFacts unused;
  return replay_job(setup, spec_, unused);
}

}  // namespace streamsim
