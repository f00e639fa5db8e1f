#pragma once

// The readers of what a model does, on which layout and under which software.
#include "config/fields.h"
#include "config/values.h"
#include "frontends/model/spec/model_step.h"

namespace streamsim {

namespace keys {
extern const Section small_devices, host_cache, trace_columns;
extern const Section model_scenario, workload, step, draft, parallel, software, serving, requests, lengths, goals,
    pools, pool;
}  // namespace keys

ModelStep read_model_step(const Fields& scenario, std::optional<int> devices);
ParallelSpec read_parallel(const Node& node, Phase phase, std::optional<int> devices);

// A map with no `extends` and no `name` changes `usual`.
Software read_software(const Node& node, const Software& usual = {});
Software load_software(const std::string& name_or_path);

RequestsSpec read_requests(const Node& node);
constexpr Count as_batch_limit{.most = 1 << 24};
double as_memory_fraction(const Node& node);

// Of each replica, where the cluster states its `devices` and has one pool.
std::optional<int> devices_of_a_replica(const Fields& workload, std::optional<int> devices);

// `step` has all else of the scenario.
ServingSpec read_serving(const Fields& scenario, const Fields& workload, const ModelStep& step,
                         std::optional<int> devices);

}  // namespace streamsim
