#include "frontends/model/summary/model_summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "core/format.h"
#include "frontends/common/explanation.h"
#include "frontends/common/step_metrics.h"
#include "frontends/model/largest_batch.h"
#include "frontends/model/summary/describe.h"
#include "frontends/model/summary/model_flops.h"
#include "frontends/model/summary/pipeline_sections.h"
#include "frontends/model/transformer.h"

namespace streamsim {
namespace {

TrainingFacts training_facts(const ModelStep& step, const Result& result, double flops, double tokens_per_s) {
  constexpr double seconds_per_day = 86'400;
  TrainingFacts facts{.model_flops = flops, .stages = std::vector<MemoryUse>(step.parallel.pp)};
  for (const MemoryUse& memory : result.memories) {
    MemoryUse& stage = facts.stages[step.parallel.stage_of(memory.rank)];
    stage = fullest({stage, memory});
  }
  if (step.parallel.pp > 1) {
    for (int rank = 0; rank < std::ssize(result.memories); ++rank) {
      const Breakdown breakdown = breakdown_on(result.outcome.job, result.outcome.timeline, rank);
      facts.idle.push_back(breakdown.idle - breakdown.host_bound);  // which no pipeline schedule would fill
    }
    facts.bubble = std::ranges::min(facts.idle);
  }
  if (step.workload.token_budget) facts.days = *step.workload.token_budget / tokens_per_s / seconds_per_day;
  if (facts.days && result.price_per_hour) facts.price = *facts.days * 24 * *result.price_per_hour;
  return facts;
}

// By the kind of rank group that communicates. A pipeline's time is that of its sends and its receives.
std::vector<Metric> exposed_by_group(const Breakdown& breakdown, bool is_labelled) {
  constexpr auto group_of_channel =
      std::to_array<std::string_view>({"tensor", "expert", "context", "pipeline", "pipeline", "data"});
  std::vector<Metric> metrics;
  for (const std::string group : {"tensor", "expert", "context", "pipeline", "data"}) {
    Time exposed;
    for (const auto& [channel, time] : breakdown.exposed_by_channel)
      if (group_of_channel.at(static_cast<std::size_t>(channel)) == group) exposed += time;
    // A send and a receive may run together.
    metrics.push_back({group, std::min(exposed, breakdown.exposed_comm),
                       is_labelled ? fmt::format("  {} parallelism", group) : "", Metric::part_of_step,
                       Metric::unless_zero});
  }
  return metrics;
}

std::string tokens_in_short(double tokens) {
  if (tokens >= 1e12) return fmt::format("{:.4g} T tokens", tokens / 1e12);
  return tokens >= 1e9 ? fmt::format("{:.4g} B tokens", tokens / 1e9) : rounded(tokens) + " tokens";
}

void add_training_metrics(const ModelStep& step, const TrainingFacts& training, double tokens_per_device,
                          Metrics& metrics) {
  metrics.add_after(
      "mfu", "", {{"bubble_s", training.bubble, step.parallel.pp > 1 ? "Pipeline bubble" : "", Metric::part_of_step}});
  for (std::size_t stage = 0; stage < training.stages.size(); ++stage)
    metrics.add(fmt::format("memory.stages.{}.", stage), memory_metrics(training.stages[stage]));
  metrics.add("training.", {{"tokens_per_s_per_device", tokens_per_device, "Tokens/s for each device"},
                            {"model_flops", training.model_flops}});
  const std::string budget = tokens_in_short(step.workload.token_budget.value_or(0));
  if (training.days) metrics.add({"training.days", *training.days, "Days for " + budget});
  if (training.price) metrics.add({"training.price", *training.price, "Price of " + budget, Metric::in_dollars});
}

bool suits(Rewrite rewrite, Phase phase) {
  switch (rewrite) {
    case Rewrite::chunks:
    case Rewrite::fused_collectives: return true;
    case Rewrite::backend: return false;  // it is only tried with another
    case Rewrite::fused_norms:
    case Rewrite::split_batch: return phase != Phase::train;
    default: return phase == Phase::train;
  }
}

}  // namespace

ModelSummary::ModelSummary(const Setup& setup, ModelStep simulated, const Result& result, const RunOptions& options)
    : step(std::move(simulated)), model(facts_of(step.model, step.precision)) {
  if (step.workload.scope != Scope::model) return;
  const ModelFlops flops = model_flops(step, setup.cluster);
  const double step_time = seconds(std::max(result.makespan(), Time{1}));
  throughput = {static_cast<double>(step.workload.batch) * tokens_yielded(step.workload) / step_time,
                flops.seconds / (step_time * setup.cluster.devices)};
  if (step.workload.phase == Phase::train)
    training = training_facts(step, result, flops.count, throughput->tokens_per_s);
  else if (options.finds_largest_batch)
    largest_batch = find_largest_batch(setup, step, result);
}

Summary::Outline ModelSummary::outline() const {
  return {.headline = {"makespan_s", "tokens_per_s", "training.tokens_per_s_per_device", "mfu",
                       "price_per_million_tokens", "bubble_s", "training.days", "training.price"},
          .repeat = "layer"};
}

Facts ModelSummary::describe(const Setup& setup, const Result& result) const {
  Facts facts = describe_model(step, model, describe_workload(step.workload));
  std::ranges::move(describe_setup(setup, result, describe_layout(step)), std::back_inserter(facts));
  return facts;
}

void ModelSummary::add_metrics(const Setup& setup, const Result& result, Metrics& metrics) const {
  constexpr double seconds_per_hour = 3600;
  metrics.add_after("breakdown.exposed_comm_s", "breakdown.exposed_by_group_s.",
                    exposed_by_group(result.breakdown, training.has_value()));
  if (throughput)
    metrics.add_after(
        "gap", "",
        {{"tokens_per_s", throughput->tokens_per_s, "Tokens/s"}, {"mfu", throughput->mfu, "MFU", Metric::in_percent}});
  for (const std::string_view key : {"tokens_per_s", "mfu"})
    if (throughput && result.range.low > 0)
      metrics.at(key).range = result.range.inverse(*metrics.number(key) * seconds(result.makespan()));
  if (largest_batch) metrics.add({"memory.largest_batch", *largest_batch, "Largest batch that fits"});
  if (training) add_training_metrics(step, *training, throughput->tokens_per_s / setup.cluster.devices, metrics);
  metrics.add("model.", model_metrics(model));
  if (throughput && result.price_per_hour)
    metrics.add({"price_per_million_tokens", *result.price_per_hour / seconds_per_hour / throughput->tokens_per_s * 1e6,
                 "Price of a million tokens", Metric::in_dollars, Metric::not_in_json});
}

std::vector<Page::Section> ModelSummary::sections(const Setup& /*setup*/, const Sides& sides) const {
  if (!training || step.parallel.pp == 1) return {};
  std::vector<Page::Section> own = pipeline_pictures(sides);
  own.push_back(stage_memory(sides.back(), training->stages));
  return own;
}

std::string ModelSummary::name_of_rank(Rank rank) const {
  if (step.parallel.pp == 1 || step.workload.scope == Scope::layer) return Summary::name_of_rank(rank);
  return fmt::format("stage {}, rank {}", step.parallel.stage_of(rank), rank);
}

std::string ModelSummary::footnote(const Setup& setup, const Result& result) const {
  if (!training) return {};
  const DType arithmetic = step.precision.activations;
  return fmt::format("MFU = model FLOPs / (step time x devices x {} peak) = {:.4g} / ({} x {} x {})",
                     name_of(arithmetic), training->model_flops, to_text(result.makespan()),
                     with_commas(setup.cluster.devices), to_text(setup.cluster.device.matrix_peak(arithmetic)));
}

std::string ModelSummary::explanation(const Setup& setup, const Comparison& comparison) const {
  const Result& multi = comparison.multi;
  if (multi.breakdown.comm == Time{}) return explain(setup.schedule, comparison, {});
  if (multi.allowed_rewrites.empty())
    return explain(setup.schedule, comparison,
                   {"A rewrite could make independent work, but schedule.overlap allows none."});
  std::vector<Rewrite> suited = multi.allowed_rewrites;
  std::erase_if(suited, [&](Rewrite rewrite) { return !suits(rewrite, step.workload.phase); });
  return explain(setup.schedule, comparison, reasons_against(suited, multi));
}

std::string ModelSummary::remedy_for_memory() const {
  if (!largest_batch) return {};
  return *largest_batch == 0 ? "No batch fits in this layout."
                             : fmt::format("The largest batch that fits is {}.", with_commas(*largest_batch));
}

std::vector<Metric> model_metrics(const ModelFacts& model) {
  return {{"parameters", model.parameters},
          {"active_parameters", model.active_parameters},
          {"vision_parameters", model.vision_parameters},
          {"kv_bytes_per_token", model.kv_bytes_per_token},
          {"state_bytes", model.state_bytes}};
}

}  // namespace streamsim
