#pragma once

#include "frontends/replay/replay_facts.h"
#include "frontends/replay/replay_spec.h"
#include "schedule/search/search.h"

namespace streamsim {

Job replay_job(const Setup& setup, const ReplaySpec& spec, ReplayFacts& facts);

// As choose_schedule, for a trace. The host keeps its own stream under every policy.
Choice choose_replay(const Setup& setup, Job job, int jobs);

// Without the host's stream, and the events that stand for its launches and waits.
SyncCounts device_syncs(const Program& program, const RankProgram& part);

}  // namespace streamsim
