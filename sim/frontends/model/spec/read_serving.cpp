#include <fmt/core.h>

#include "config/key_forms.h"
#include "frontends/common/read_cluster.h"
#include "frontends/model/spec/read_model_step.h"

namespace streamsim {
namespace {

std::int64_t as_replicas(const Node& node, const PoolSpec& pool) {
  return Count{.most = limits::devices / pool.parallel.devices()}(node);
}

// Each map of `layers` changes what those before it say.
PoolSpec read_pool(const std::vector<Fields>& layers, const ModelStep& step, Node cluster) {
  const Fields& own = layers.back();
  if (const Node* device = own.find("device")) cluster.put("device", *device);
  PoolSpec pool{.parallel = step.parallel};
  if (const Node* parallel = own.find("parallel")) pool.parallel = read_parallel(*parallel, Phase::serve, {});
  const Node device = expanded_device(cluster);
  if (const Node* timing = timing_of(device); timing != nullptr && own.find("device"))
    refuse(*timing, "a pool's own device cannot have 'timing'; the scenario's applies to both pools");
  pool.cluster = read_cluster(cluster, read_device(device), pool.parallel.devices());
  const BatchLimits usual = step.software.limits_on(pool.cluster.device);
  pool.max_batch = usual.max_batch;
  pool.max_batch_tokens = usual.max_batch_tokens;
  for (const Fields& fields : layers) fields.fill(pool);
  return pool;
}

std::vector<PoolSpec> read_pools(const Fields& workload, const ModelStep& step, const Node& cluster) {
  if (!workload.find("pools")) return {read_pool({workload}, step, cluster)};
  if (const Node* replicas = workload.find("replicas"))
    refuse(*replicas, "with 'pools', each pool has its own 'replicas'");
  const Fields pools(workload.need("pools"), keys::pools);
  const auto pool = [&](std::string_view name) {
    return read_pool({workload, {pools.need(name), keys::pool}}, step, cluster);
  };
  return {pool("prefill"), pool("decode")};
}

}  // namespace

// clang-format off
namespace keys {

constexpr Key serving_keys[] = {
  {"requests", map(requests), custom, "The traffic", required},
  {"replicas", count, into<&PoolSpec::replicas, as_replicas>,
   "Copies of the whole `parallel` layout. Groups of `dp` that step apart count towards the [limit](limits.md)"},
  {"max_batch", count, into<&PoolSpec::max_batch, as_batch_limit>,
   "Sequences that run at once, in each group of `dp`", "The software's"},
  {"max_batch_tokens", count, into<&PoolSpec::max_batch_tokens, as_batch_limit>,
   "New tokens in a step, in each group of `dp`. A longer prompt is cut into chunks", "The software's"},
  {"memory_fraction", number, into<&ServingSpec::memory_fraction, as_memory_fraction>,
   "By the software's [rule](serving.md#memory)", "The software's"},
  {"prefix_cache", flag, into<&ServingSpec::prefix_cache>, "Equal starts of prompts are computed and stored once"},
  {"router", choice(router_names), into<&ServingSpec::router>,
   "What [picks a replica](serving.md#routing-and-prefixes), and one of its `dp` ranks"},
  {"host_cache", map(host_cache), into<&ServingSpec::host_cache>,
   "KV offload: evicted prefixes go to host memory, and are loaded back", "None"},
  {"goals", map(goals), custom, "What a request must meet to count as goodput"},
  {"pools", map(pools), custom, "Devices of their own for prefill and for decode", "One pool"}};
constexpr Section serving{"serving", serving_keys};

constexpr Key host_cache_keys[] = {
  {"capacity", size, into<&HostCache::capacity>, "Of each replica", required},
  {"bandwidth", bandwidth, into<&HostCache::bandwidth>, "To all of a replica's devices together", required}};
constexpr Section host_cache{"host_cache", host_cache_keys};

constexpr Key goals_keys[] = {
  {"ttft", time, into<&ServingSpec::ttft_goal>, "To the first token"},
  {"tpot", time, into<&ServingSpec::tpot_goal>, "For each later token"}};
constexpr Section goals{"goals", goals_keys};

constexpr Key pools_keys[] = {
  {"prefill", map(pool), custom, "Reads the prompts", required},
  {"decode", map(pool), custom, "Writes the answers", required}};
constexpr Section pools{"pools", pools_keys};

constexpr Key pool_keys[] = {
  {"device", either(preset, device), custom, "As `cluster.device`", "The scenario's"},
  {"parallel", map(parallel), custom, "As the scenario's key", "The scenario's"},
  {"replicas", count, into<&PoolSpec::replicas, as_replicas>, "In place of `workload.replicas`"},
  {"max_batch", count, into<&PoolSpec::max_batch, as_batch_limit>, "As in `workload`", "The scenario's"},
  {"max_batch_tokens", count, into<&PoolSpec::max_batch_tokens, as_batch_limit>,
   "As in `workload`", "The scenario's"}};
constexpr Section pool{"pool", pool_keys};

}  // namespace keys
// clang-format on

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
  workload.fill(spec);
  if (const Node* goals = workload.find("goals")) Fields(*goals, keys::goals).fill(spec);
  return spec;
}

}  // namespace streamsim
