#pragma once

#include <optional>
#include <string_view>

#include "frontends/replay/kineto/recording.h"
#include "frontends/replay/replay_facts.h"
#include "frontends/replay/replay_spec.h"
#include "graph/workload.h"
#include "schedule/setup.h"

namespace streamsim {

constexpr std::string_view host_stream = "host";  // the first of Workload::recorded_streams

// The times of Recording::collectives on another cluster. One that has none keeps its recorded time.
using CollectiveTimes = std::vector<std::optional<Time>>;

Workload replay_workload(const Setup& setup, const ReplaySpec& spec, const CollectiveTimes& priced, ReplayFacts& facts);

}  // namespace streamsim
