#pragma once

#include <optional>

#include "config/fields.h"
#include "scenario/scenario.h"

namespace streamsim {

RequestsSpec read_requests(const Node& node);
ParallelSpec read_parallel(const Node& node, Phase phase, std::optional<int> devices);
std::int64_t as_batch_limit(const Node& node);
double as_memory_fraction(const Node& node);

// Of each replica, where the cluster states its `devices` and has one pool.
std::optional<int> devices_of_a_replica(const Fields& workload, std::optional<int> devices);

// `step` has all else of the scenario.
ServingSpec read_serving(const Fields& scenario, const Fields& workload, const ModelStep& step,
                         std::optional<int> devices);

}  // namespace streamsim
