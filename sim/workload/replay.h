#pragma once

#include <optional>
#include <string_view>

#include "graph/workload.h"
#include "spec/recording.h"
#include "spec/scenario.h"
#include "workload/replay_facts.h"

namespace streamsim {

constexpr std::string_view host_stream = "host";  // the first of Workload::recorded_streams

// The times of Recording::collectives on another cluster. One that has none keeps its recorded time.
using CollectiveTimes = std::vector<std::optional<Time>>;

Workload replay_workload(const Scenario& scenario, const CollectiveTimes& priced, ReplayFacts& facts);

}  // namespace streamsim
