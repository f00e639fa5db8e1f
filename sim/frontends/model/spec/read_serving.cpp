#include "frontends/model/spec/read_serving.h"

#include <fmt/core.h>

#include "config/quantities.h"
#include "config/values.h"
#include "frontends/common/sections.h"

namespace streamsim {
namespace {

// `pool` holds the defaults.
PoolSpec read_pool(const Fields& fields, PoolSpec pool, Node cluster) {
  if (const Node* device = fields.find("device")) cluster.put("device", *device);
  if (const Node* parallel = fields.find("parallel")) pool.parallel = read_parallel(*parallel, Phase::serve, {});
  fields.read("replicas", pool.replicas, Count{.most = limits::devices / pool.parallel.devices()});
  fields.read("max_batch", pool.max_batch, as_batch_limit);
  fields.read("max_batch_tokens", pool.max_batch_tokens, as_batch_limit);
  const Node device = expanded_device(cluster);
  if (const Node* timing = device.find("timing"); timing != nullptr && fields.find("device"))
    refuse(*timing, "a pool's own device cannot have 'timing'; the scenario's applies to both pools");
  pool.cluster = read_cluster(cluster, read_device(device), pool.parallel.devices());
  return pool;
}

std::vector<PoolSpec> read_pools(const Fields& workload, const ModelStep& step, const Node& cluster) {
  const PoolSpec usual = read_pool(workload,
                                   {.parallel = step.parallel,
                                    .max_batch = step.software.max_batch,
                                    .max_batch_tokens = step.software.max_batch_tokens},
                                   cluster);
  if (!workload.find("pools")) return {usual};
  if (const Node* replicas = workload.find("replicas"))
    refuse(*replicas, "with 'pools', each pool has its own 'replicas'");
  const Fields pools(workload.need("pools"), keys::pools);
  const auto pool = [&](std::string_view name) { return read_pool({pools.need(name), keys::pool}, usual, cluster); };
  return {pool("prefill"), pool("decode")};
}

}  // namespace

std::int64_t as_batch_limit(const Node& node) { return Count{.most = 1 << 24}(node); }

double as_memory_fraction(const Node& node) {
  const double fraction = as_number(node);
  if (fraction <= 0 || fraction > 1) refuse_value(node, "a share above 0, and at most 1");
  return fraction;
}

std::optional<int> devices_of_a_replica(const Fields& workload, std::optional<int> devices) {
  if (!devices || workload.find("pools")) return std::nullopt;
  int replicas = 1;
  workload.read("replicas", replicas, as_device_count);
  if (*devices % replicas != 0)
    refuse(workload.need("replicas"),
           fmt::format("{} replicas cannot share the {} of cluster.devices; leave that out", replicas, *devices));
  return *devices / replicas;
}

ServingSpec read_serving(const Fields& scenario, const Fields& workload, const ModelStep& step,
                         std::optional<int> devices) {
  const Node& cluster = scenario.need("cluster");
  if (const Node* stragglers = cluster.find("stragglers"))
    refuse(*stragglers, "'stragglers' cannot go with 'phase: serve'");
  if (const Node* schedule = scenario.find("schedule"); schedule != nullptr && schedule->find("program"))
    refuse(*schedule->find("program"), "'program' is for one step, and cannot go with 'phase: serve'");
  ServingSpec spec{read_requests(workload.need("requests")), read_pools(workload, step, cluster),
                   step.software.memory_fraction};
  if (devices && *devices != spec.devices())
    refuse(*cluster.find("devices"), fmt::format("the pools have {}, but cluster.devices is {}; leave it out",
                                                 counted(spec.devices(), "device"), *devices));
  workload.read("memory_fraction", spec.memory_fraction, as_memory_fraction);
  workload.read("prefix_cache", spec.prefix_cache, as_flag);
  workload.read("router", spec.router, one_of<Router>(router_names));
  if (const Node* node = workload.find("goals")) {
    const Fields goals(*node, keys::goals);
    goals.read("ttft", spec.ttft_goal, as_time);
    goals.read("tpot", spec.tpot_goal, as_time);
  }
  return spec;
}

}  // namespace streamsim
