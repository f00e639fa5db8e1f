#include "frontends/common/step_metrics.h"

#include <fmt/core.h>

#include <array>
#include <set>
#include <string_view>
#include <tuple>

namespace streamsim {
namespace {

// In the order of Obstacle.
constexpr auto obstacle_reasons = std::to_array<std::string_view>({
    "one is neither pointwise nor a reduction",
    "one has a time, a stream or an estimator of its own",
    "they run on different ranks",
    "the kernel would be too large, or they are too far apart",
    "one must run after the other",
    "their loops differ in size",
    "they walk a common buffer differently",
    "one reaches a common buffer through an index",
    "they share no more than a scalar",
    "another operator must run between them",
});

void add_fusion(const Result& result, Detail detail, Metrics& metrics) {
  const Totals& totals = result.totals;
  metrics.add("fusion.", {{"mode", std::string(name_of(result.fusion))},
                          {"kernels_before", totals.kernels + totals.kernels_saved},
                          {"hbm_before_bytes", totals.hbm_bytes + totals.bytes_saved}});
  const std::vector<LeftApart> pairs = left_apart(result, detail);
  if (pairs.empty()) metrics.add({"fusion.refused", Words{}});
  for (std::size_t index = 0; index < pairs.size(); ++index)
    metrics.add(fmt::format("fusion.refused.{}.", index),
                {{"operators", Words{pairs[index].first, pairs[index].second}}, {"reason", pairs[index].reason}});
}

void add_schedule(const Result& result, Metrics& metrics) {
  Words allowed;
  for (const Rewrite rewrite : result.allowed_rewrites) allowed.emplace_back(name_of(rewrite));
  Words applied;
  for (const Rewrite rewrite : all_rewrites)
    if (result.outcome.rewrites.applies(rewrite)) applied.emplace_back(name_of(rewrite));
  metrics.add("schedule.", {{"policy", std::string(name_of(result.outcome.policy)), "Policy"},
                            {"allowed_rewrites", allowed},
                            {"rewrites", applied}});
  if (result.outcome.rewrites == Rewrites{}) metrics.add({"schedule.rewrite_settings", Metric::EmptyMap{}});
  metrics.add("schedule.rewrite_settings.", rewrite_metrics(result.outcome.rewrites));

  const SyncCounts& syncs = result.syncs;
  const Words counts{with_commas(syncs.records), with_commas(syncs.waits), with_commas(syncs.barriers)};
  metrics.add("schedule.",
              {{"streams", syncs.streams, "Streams"},
               {"records", syncs.records},
               {"waits", syncs.waits},
               {"barriers", syncs.barriers},
               {"syncs", join(counts, " / "), "Records / waits / barriers", Metric::plain, Metric::not_in_json}});
}

}  // namespace

Metrics step_metrics(const Result& result, Detail detail) {
  Metrics metrics;
  metrics.add("", {{"makespan_s", result.makespan(), "Step time", Metric::plain, Metric::always, result.range},
                   {"serial_makespan_s", result.serial_makespan, "Step time on one stream", Metric::plain,
                    Metric::unless_compared},
                   {"lower_bound_s", result.lower_bound, "Lower bound"},
                   {"gap", result.gap(), "Gap to the bound", Metric::in_percent}});
  if (result.price_per_hour) metrics.add({"price_per_hour", *result.price_per_hour});
  const Breakdown& time = result.breakdown;
  metrics.add("breakdown.",
              {{"compute_s", time.compute, "Compute", Metric::part_of_step},
               {"comm_s", time.comm},
               {"overlapped_s", time.overlapped, "Communication behind compute", Metric::part_of_step},
               {"exposed_comm_s", time.exposed_comm, "Exposed communication", Metric::part_of_step},
               {"idle_s", time.idle, "Idle", Metric::part_of_step},
               {"host_bound_s", time.host_bound, "  waiting for the host", Metric::part_of_step, Metric::unless_zero}});
  metrics.add("totals.", {{"kernels", result.totals.kernels, "Kernels"},
                          {"flops", result.totals.flops},
                          {"hbm_bytes", result.totals.hbm_bytes, "Memory traffic"},
                          {"loop_reorders", result.totals.loop_reorders, "Loop reorders"}});
  if (result.fusion != Fusion::none) add_fusion(result, detail, metrics);
  add_schedule(result, metrics);

  const MemoryUse& memory = result.memory;
  metrics.add("memory.", memory_metrics(memory));
  metrics.add("memory.", {{"share", share(memory.peak(), memory.capacity),
                           "Of the device's " + to_text(memory.capacity), Metric::in_percent, Metric::not_in_json},
                          {"headroom", memory.fits() ? to_text(memory.headroom()) : "none", "Headroom", Metric::plain,
                           Metric::not_in_json}});
  return metrics;
}

std::vector<Metric> memory_metrics(const MemoryUse& memory) {
  return {{"rank", memory.rank},
          {"weights_bytes", memory.weights, "Weights"},
          {"kv_cache_bytes", memory.kv_cache, "KV cache", Metric::plain, Metric::unless_zero},
          {"activations_bytes", memory.activations, "Activations"},
          {"workspace_bytes", memory.workspace, "Workspace", Metric::plain, Metric::unless_zero},
          {"gradients_bytes", memory.gradients, "Gradients", Metric::plain, Metric::unless_zero},
          {"optimizer_bytes", memory.optimizer, "Optimiser state", Metric::plain, Metric::unless_zero},
          {"peak_bytes", memory.peak(), "Peak memory"},
          {"capacity_bytes", memory.capacity},
          {"headroom_bytes", memory.headroom()},
          {"fits", memory.fits()}};
}

std::vector<Metric> rewrite_metrics(const Rewrites& rewrites) {
  std::vector<Metric> metrics;
  const auto add = [&](Rewrite kind, Metric::Value setting) {
    if (rewrites.applies(kind)) metrics.push_back({std::string(name_of(kind)), std::move(setting)});
  };
  add(Rewrite::split_batch, rewrites.split_batch);
  add(Rewrite::chunks, rewrites.chunks);
  add(Rewrite::fused_collectives, true);
  add(Rewrite::gradient_buckets, std::to_string(rewrites.gradient_buckets.count) + " B");
  add(Rewrite::weight_gradients, true);
  add(Rewrite::prefetch, true);
  add(Rewrite::fused_norms, true);
  add(Rewrite::paired_passes, true);
  add(Rewrite::backend, std::string(name_of(rewrites.backend.value_or(Backend::nccl))));
  if (rewrites.across_layers) metrics.push_back({"across_layers", true});
  if (rewrites.comm_sms > 0) metrics.push_back({"comm_sms", rewrites.comm_sms});
  return metrics;
}

// Blocks that differ in size or stage repeat each other's names.
std::vector<LeftApart> left_apart(const Result& result, Detail detail) {
  std::vector<LeftApart> distinct;
  std::set<std::tuple<std::string_view, std::string_view, Obstacle>> seen;
  for (const Unfused& pair : result.outcome.job.graph->workload().unfused)
    if ((detail == Detail::every_operator || pair.obstacle != Obstacle::whole) &&
        seen.emplace(pair.first, pair.second, pair.obstacle).second)
      distinct.push_back(
          {pair.first, pair.second, std::string(obstacle_reasons.at(static_cast<std::size_t>(pair.obstacle)))});
  return distinct;
}

}  // namespace streamsim
