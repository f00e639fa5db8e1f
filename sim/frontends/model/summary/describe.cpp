#include "frontends/model/summary/describe.h"

#include <fmt/core.h>

#include "core/format.h"
#include "frontends/model/layers/feed_forward.h"

namespace streamsim {
namespace {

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

std::string dispatcher_of(const ModelStep& step) {
  if (!step.model.has(FeedForward::experts) || !dispatches_tokens(step.parallel)) return "";
  if (!step.software.dispatcher) return ", no dispatcher named: tokens go once to each node, at NCCL's speed";
  return fmt::format(", {} dispatcher", spelled(*step.software.dispatcher, dispatcher_names));
}

std::string describe_recomputation(const WorkloadSpec& workload) {
  if (workload.recompute == Recompute::none) return "";
  if (workload.recompute != Recompute::parts)
    return fmt::format(", {} recomputation", spelled(workload.recompute, recompute_names));
  Words parts;
  for (const LayerPart part : workload.recomputed_parts) parts.emplace_back(spelled(part, layer_part_names));
  return ", recomputing " + join(parts, " + ");
}

std::string describe_format(const Format& format) {
  if (format.weights == format.activations) return std::string(name_of(format.weights));
  return fmt::format("{} weights and {} activations", name_of(format.weights), name_of(format.activations));
}

std::string describe_rule(const FormatRule& rule) {
  Words names;
  for (const Module module : rule.modules) names.emplace_back(spelled(module, module_names));
  const std::string modules = names.size() + 1 >= module_names.size() ? "all" : join(names, "/");
  return fmt::format("{} in {}{}", describe_format(rule.format), modules,
                     rule.layers.empty() ? "" : " of " + counted(std::ssize(rule.layers), "layer"));
}

}  // namespace

Facts describe_model(const ModelStep& step, const ModelFacts& facts, std::string workload) {
  const bool trains = step.workload.phase == Phase::train;
  Facts rows{{"Model", describe(step.model, facts)},
             {"Precision", trains ? std::string(name_of(step.precision.weights)) : describe(step.precision)},
             {"Workload", std::move(workload)}};
  if (!step.software.name.empty()) rows.emplace_back("Software", describe(step.software) + dispatcher_of(step));
  return rows;
}

std::string describe_workload(const WorkloadSpec& workload) {
  const bool trains = workload.phase == Phase::train;
  std::string text =
      fmt::format("{} {}, {} each", trains ? "training on" : fmt::format("{} of", spelled(workload.phase, phase_names)),
                  counted(workload.batch, "sequence"), counted(workload.tokens, trains ? "token" : "new token"));
  if (workload.context > 0) text += fmt::format(" after {} cached", with_commas(workload.context));
  if (workload.scope == Scope::layer) text += ", one layer only";
  if (trains || workload.micro_batch) text += ", in micro-batches of " + with_commas(workload.micro_batch.value_or(1));
  text += describe_recomputation(workload);
  if (workload.routing.kind == Routing::balanced) text += ", balanced routing";
  if (workload.routing.kind == Routing::power_law)
    text += fmt::format(", power-law routing ({})", workload.routing.exponent);
  return text + describe_drafts(workload.draft);
}

std::string describe_drafts(const DraftSpec& draft) {
  if (draft.depth == 0) return "";
  return fmt::format(", {} with {} acceptance", counted(draft.depth, "draft token"), percent(draft.acceptance));
}

std::string describe_layout(const ModelStep& step) {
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
  if (step.model.has(FeedForward::experts)) text += fmt::format(", ep {}, moe_tp {}", parallel.ep, parallel.moe_tp);
  if (parallel.redundant_experts > 0) text += ", " + counted(parallel.redundant_experts, "redundant expert");
  if (parallel.mlp_tp != parallel.tp) text += fmt::format(", mlp_tp {}", parallel.mlp_tp);
  if (parallel.lm_head_tp != parallel.tp) text += fmt::format(", lm_head_tp {}", parallel.lm_head_tp);
  if (parallel.order != usual_order) {
    Words names;
    for (const Dimension dimension : parallel.order) names.emplace_back(spelled(dimension, dimension_names));
    text += ", order " + join(names, "-");
  }
  return parallel.sequence_parallel ? text + ", sequence parallel" : text;
}

std::string describe(const Precision& precision) {
  std::string text = describe_format(precision);
  if (precision.experts_only) text += fmt::format(" in routed experts, {} elsewhere", name_of(precision.base()));
  for (const FormatRule& rule : precision.except) text += ", " + describe_rule(rule);
  if (precision.kv_cache != precision.weights) text += fmt::format(", {} cache", name_of(precision.kv_cache));
  return text;
}

}  // namespace streamsim
