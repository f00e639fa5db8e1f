#include "frontends/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/format.h"
#include "frontends/common/explanation.h"
#include "frontends/common/step_metrics.h"

namespace streamsim {
namespace {

std::string time_text(const Result& result) { return Metric{.value = result.makespan(), .range = result.range}.text(); }

std::string difference_text(const Comparison& comparison) {
  const Time single = comparison.single.makespan();
  const Time multi = comparison.multi.makespan();
  return about(std::max(single, multi) - std::min(single, multi), comparison);
}

}  // namespace

std::string Side::titled(std::string_view title) const {
  return label.empty() ? std::string(title) : fmt::format("{}: {}", title, label);
}

Sides sides_of(const Result& result) { return {{"", &result}}; }

Sides sides_of(const Comparison& comparison) {
  const Summary::Outline outline = comparison.multi.summary->outline();
  return {{outline.single, &comparison.single}, {outline.multi, &comparison.multi}};
}

std::string Summary::name_of_rank(Rank rank) const { return fmt::format("rank {}", rank); }

std::string Summary::answer(const Result& result) const {
  std::string time = "A step takes " + time_text(result);
  if (result.breakdown.exposed_comm == Time{}) return time;
  return fmt::format("{}, {} of it in communication that nothing hides", time,
                     percent(share(result.breakdown.exposed_comm, result.makespan())));
}

std::string Summary::answer(const Comparison& comparison) const {
  return against(comparison, "With more streams a step", "on one stream");
}

std::string Summary::verdict(const Comparison& comparison) const {
  const Time single = comparison.single.makespan();
  const Time multi = comparison.multi.makespan();
  if (multi == single) return "Speedup 1.000x: more streams gain nothing";
  if (multi < single && comparison.multi.syncs.streams == 1)
    return fmt::format("Speedup {}: fused kernels save {} a step, on one stream",
                       speedup_text(comparison.speedup(), comparison.speedup_range), difference_text(comparison));
  return fmt::format("Speedup {}: more streams {} {} a step",
                     speedup_text(comparison.speedup(), comparison.speedup_range), multi < single ? "save" : "lose",
                     difference_text(comparison));
}

std::string Summary::against(const Comparison& comparison, std::string_view with, std::string_view without) {
  const Time single = comparison.single.makespan();
  const Time multi = comparison.multi.makespan();
  if (multi == single) return fmt::format("{} takes {}, the same as {}", with, time_text(comparison.multi), without);
  return fmt::format("{} takes {}, against {} {}: a speedup of {}", with, time_text(comparison.multi),
                     time_text(comparison.single), without,
                     speedup_text(comparison.speedup(), comparison.speedup_range));
}

Facts Summary::describe_setup(const Setup& setup, const Result& result, std::string_view layout) {
  return describe_cluster(setup, result,
                          fmt::format("{} x {}{}{}", with_commas(setup.cluster.devices), setup.cluster.device.name,
                                      layout.empty() ? "" : ", ", layout));
}

Metrics metrics_of(const Setup& setup, const Result& result, Detail detail) {
  Metrics metrics = step_metrics(result, detail);
  result.summary->add_metrics(setup, result, metrics);
  return metrics;
}

Page::Bars memory_bars(Bytes capacity) {
  return {.unit = Page::Unit::bytes,
          .parts = {"Weights", "KV cache", "Activations", "Gradients", "Optimiser state", "Workspace"},
          .capacity = capacity.real()};
}

Page::Bar memory_bar(std::string name, const MemoryUse& use) {
  return {std::move(name),
          {use.weights.real(), use.kv_cache.real(), use.activations.real(), use.gradients.real(), use.optimizer.real(),
           use.workspace.real()}};
}

Facts describe_cluster(const Setup& setup, const Resources& resources, std::string devices) {
  if (resources.price_per_hour) devices += fmt::format(", {} an hour", dollars(*resources.price_per_hour));
  Facts facts = describe_stragglers(setup.cluster);
  facts.emplace(facts.begin(), "Cluster", std::move(devices));
  const TimingSpec& timing = setup.timing;
  facts.emplace_back(
      "Timing", fmt::format("{} estimates, {}", timing.estimator == CostModel::ideal ? "ideal" : "calibrated",
                            timing.contention == Contention::shared ? "streams share the device" : "no contention"));
  return facts;
}

Facts describe_stragglers(const Cluster& cluster) {
  constexpr std::int64_t most = 8;
  if (cluster.stragglers.empty()) return {};
  Words named;
  for (const auto& [rank, slowdown] : cluster.stragglers)
    if (std::ssize(named) < most) named.push_back(fmt::format("rank {} takes {:g}x as long", rank, slowdown));
  if (std::ssize(cluster.stragglers) > most)
    named.push_back(fmt::format("and {} more", std::ssize(cluster.stragglers) - most));
  return {{"Stragglers", join(named)}};
}

}  // namespace streamsim
