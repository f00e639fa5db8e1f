#include "report/text/heading.h"

#include <fmt/core.h>

#include "core/text.h"
#include "report/replay.h"
#include "report/serving.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

std::string describe(const WorkloadSpec& workload) {
  const bool trains = workload.phase == Phase::train;
  std::string text =
      fmt::format("{} {}, {} each", trains ? "training on" : fmt::format("{} of", spelled(workload.phase, phase_names)),
                  counted(workload.batch, "sequence"), counted(workload.tokens, trains ? "token" : "new token"));
  if (workload.context > 0) text += fmt::format(" after {} cached", with_commas(workload.context));
  if (workload.scope == Scope::layer) text += ", one layer only";
  if (trains || workload.micro_batch) text += ", in micro-batches of " + with_commas(workload.micro_batch.value_or(1));
  if (workload.recompute != Recompute::none)
    text += fmt::format(", {} recomputation", spelled(workload.recompute, recompute_names));
  if (workload.routing.kind == Routing::balanced) text += ", balanced routing";
  if (workload.routing.kind == Routing::power_law)
    text += fmt::format(", power-law routing ({})", workload.routing.exponent);
  if (workload.draft.depth > 0)
    text += fmt::format(", {} with {} acceptance", counted(workload.draft.depth, "draft token"),
                        percent(workload.draft.acceptance));
  return text;
}

std::string describe(const ModelSpec& model, const ModelFacts& facts) {
  const std::string active = facts.active_parameters == facts.parameters
                                 ? ""
                                 : fmt::format(" ({:.4g} B active)", facts.active_parameters / 1e9);
  return fmt::format("{}: {:.4g} B parameters{}, {}", model.name, facts.parameters / 1e9, active,
                     counted(std::ssize(model.layers), "layer"));
}

std::string describe(const Software& software) {
  return fmt::format("{}, {} attention", software.name, software.fused_attention ? "fused" : "unfused");
}

std::string layout_of(const ModelStep& step) {
  const ParallelSpec& parallel = step.parallel;
  std::string text = fmt::format("tp {}, dp {}", parallel.tp, parallel.dp);
  if (parallel.sharding != Sharding::none)
    text += fmt::format(" ({}{})", spelled(parallel.sharding, sharding_names),
                        parallel.shard_group ? fmt::format(" in groups of {}", *parallel.shard_group) : "");
  if (parallel.cp > 1)
    text += fmt::format(", cp {} ({})", parallel.cp, parallel.cp_exchange == CpExchange::ring ? "ring" : "all_to_all");
  if (parallel.pp > 1) text += fmt::format(", pp {}", parallel.pp);
  if (parallel.pp > 1 && step.workload.phase == Phase::train)
    text += fmt::format(" ({})", spelled(parallel.pipeline, pipeline_names));
  if (parallel.vpp > 1) text += fmt::format(", vpp {}", parallel.vpp);
  if (step.model.experts.count > 0) text += fmt::format(", ep {}, moe_tp {}", parallel.ep, parallel.moe_tp);
  if (parallel.mlp_tp != parallel.tp) text += fmt::format(", mlp_tp {}", parallel.mlp_tp);
  if (parallel.lm_head_tp != parallel.tp) text += fmt::format(", lm_head_tp {}", parallel.lm_head_tp);
  return parallel.sequence_parallel ? text + ", sequence parallel" : text;
}

std::string pool_layouts(ModelStep step) {
  Words pools;
  for (const PoolSpec& pool : step.serving->pools) {
    step.parallel = pool.parallel;
    pools.push_back(fmt::format("{} x {} as {} of {}", with_commas(pool.devices()), pool.cluster.device.name,
                                counted(pool.replicas, "replica"), layout_of(step)));
  }
  return pools.size() == 1 ? pools[0] : fmt::format("prefill on {}; decode on {}", pools[0], pools[1]);
}

std::string stragglers_of(const Cluster& cluster) {
  constexpr std::int64_t most = 8;
  Words named;
  for (const auto& [rank, slowdown] : cluster.stragglers)
    if (std::ssize(named) < most) named.push_back(fmt::format("rank {} takes {:g}x as long", rank, slowdown));
  if (std::ssize(cluster.stragglers) > most)
    named.push_back(fmt::format("and {} more", std::ssize(cluster.stragglers) - most));
  return join(named);
}

}  // namespace

std::string heading(const Scenario& scenario, const Sides& sides) {
  const Result& first = *sides.front().result;
  std::string cluster = fmt::format("{} x {}", with_commas(scenario.cluster.devices), scenario.cluster.device.name);
  Table table("lw");
  if (const auto* step = std::get_if<ModelStep>(&scenario.source)) {
    table.add({"Model", describe(step->model, *first.model)});
    table.add(
        {"Precision", first.training ? std::string(name_of(step->precision.weights)) : describe(step->precision)});
    table.add({"Workload", step->serving ? describe(step->serving->requests) : describe(step->workload)});
    if (!step->software.name.empty()) table.add({"Software", describe(step->software)});
    cluster = step->serving ? pool_layouts(*step) : cluster + ", " + layout_of(*step);
  } else if (const auto* graph = std::get_if<GraphSpec>(&scenario.source)) {
    table.add({"Graph", counted(std::ssize(graph->ops), "operator") +
                            (graph->repeats > 1 ? ", repeated " + counted(graph->repeats, "time") : "")});
  } else if (const auto* program = std::get_if<DataflowSpec>(&scenario.source)) {
    Words axes;
    for (const TaskAxis& axis : program->tasks) axes.push_back(fmt::format("{} {}", axis.name, with_commas(axis.size)));
    table.add({"Dataflow", fmt::format("{} over {}; fingerprint {}", counted(std::ssize(program->stages), "stage"),
                                       join(axes, " x "), first.lanes->fingerprint)});
  }
  if (first.price_per_hour) cluster += fmt::format(", {} an hour", dollars(*first.price_per_hour));
  table.add(first.replay ? Words{"Trace", describe_trace(scenario)} : Words{"Cluster", cluster});
  if (!scenario.cluster.stragglers.empty()) table.add({"Stragglers", stragglers_of(scenario.cluster)});
  table.add({"Timing", first.replay
                           ? describe_what_ifs(scenario, *first.replay)
                           : fmt::format("{} estimates, {}",
                                         scenario.timing.estimator == CostModel::ideal ? "ideal" : "calibrated",
                                         scenario.timing.contention == Contention::shared ? "streams share the device"
                                                                                          : "no contention")});
  std::string text;
  for (const std::string& shortfall : shortfalls_of(sides)) text += paragraph(shortfall, "");
  const std::string title = section(scenario.name.empty() ? "Scenario" : scenario.name, table.text());
  return text.empty() ? title.substr(1) : text + title;
}

}  // namespace streamsim
