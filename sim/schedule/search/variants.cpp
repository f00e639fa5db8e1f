#include "schedule/search/variants.h"

#include <algorithm>
#include <tuple>

#include "cost/timing_model.h"

namespace streamsim {
namespace {

// A training step's rewrites add up, so all that bear on it come first, and then changes of one.
std::vector<Rewrites> training_variants(const ParallelSpec& parallel, const std::vector<Rewrite>& allowed) {
  constexpr Bytes mebibyte{1 << 20};
  const auto may = [&](Rewrite rewrite, bool bears) { return bears && std::ranges::count(allowed, rewrite) > 0; };
  const bool has_replicas = parallel.dp * parallel.cp > 1;
  const Rewrites all{.chunks = may(Rewrite::chunks, parallel.tp > 1) ? 4 : 1,
                     .gradient_buckets = may(Rewrite::gradient_buckets, has_replicas) ? mebibyte.times(128) : Bytes{},
                     .weight_gradients = may(Rewrite::weight_gradients, parallel.tp * parallel.cp * parallel.ep > 1 &&
                                                                            parallel.pipeline <= Pipeline::gpipe),
                     .prefetch = may(Rewrite::prefetch, has_replicas && parallel.sharding != Sharding::none)};
  std::vector<Rewrites> variants;
  const auto vary = [&](const auto& change) {
    Rewrites variant = all;
    change(variant);
    if (variant != Rewrites{} && std::ranges::count(variants, variant) == 0) variants.push_back(variant);
  };
  for (const int chunks : {4, 2, 1}) vary([&](Rewrites& each) { each.chunks = std::min(each.chunks, chunks); });
  vary([](Rewrites& each) { each.weight_gradients = false; });
  if (may(Rewrite::fused_collectives, parallel.tp > 1 && !parallel.sequence_parallel))
    vary([](Rewrites& each) { std::tie(each.chunks, each.fused_collectives) = std::tuple(1, true); });
  for (const double factor : {8.0, 0.25, 32.0})
    vary([&](Rewrites& each) { each.gradient_buckets = each.gradient_buckets.scaled(factor); });
  return variants;
}

}  // namespace

std::vector<Rewrites> variants_to_try(const std::vector<Rewrite>& allowed, Effort effort) {
  std::vector<Rewrites> variants{{.split_batch = 2}, {.chunks = 4}, {.fused_collectives = true}};
  if (effort >= Effort::normal) variants.insert(variants.end(), {{.split_batch = 4}, {.chunks = 2}, {.chunks = 8}});
  if (effort >= Effort::thorough)
    variants.insert(
        variants.end(),
        {{.split_batch = 3}, {.split_batch = 8}, {.chunks = 3}, {.chunks = 16}, {.split_batch = 2, .chunks = 2}});
  std::erase_if(variants, [&](const Rewrites& variant) {
    return std::ranges::any_of(all_rewrites, [&](Rewrite rewrite) {
      return variant.applies(rewrite) && std::ranges::count(allowed, rewrite) == 0;
    });
  });
  std::ranges::sort(variants, {}, [](const Rewrites& each) {
    return std::tuple(each.fused_collectives, each.chunks, each.split_batch);
  });
  return variants;
}

std::vector<Variant> affordable_variants(const Scenario& scenario, const std::vector<Rewrite>& allowed,
                                         std::int64_t trials) {
  std::vector<Variant> variants{{scenario.schedule.rewrites.value_or(Rewrites{}), !is_training(scenario)}};
  if (!is_training(scenario)) {
    for (const Rewrites& rewrites : variants_to_try(allowed, scenario.schedule.effort)) variants.push_back({rewrites});
    return variants;
  }
  const auto& step = std::get<ModelStep>(scenario.source);
  const auto affordable = static_cast<std::size_t>(std::max<std::int64_t>(1, trials - 2));
  const auto add_those_of = [&](const std::vector<Rewrite>& kinds) {
    std::vector<Rewrites> wanted = training_variants(step.parallel, kinds);
    const bool tries_fewer_sms = affordable >= 3 * wanted.size() + 3;
    wanted.resize(std::min(wanted.size(), affordable));
    wanted.push_back(variants.front().rewrites);
    for (const Rewrites& rewrites : wanted) {
      const auto known = std::ranges::find(variants, rewrites, &Variant::rewrites);
      (known == variants.end() ? variants.emplace_back(Variant{rewrites, false}) : *known).tries_fewer_sms |=
          tries_fewer_sms;
    }
  };
  // All that a plain run tries is among them, so a comparison cannot lose to it.
  std::vector<Rewrite> usual = step.software.overlap;
  std::erase_if(usual, [&](Rewrite kind) { return std::ranges::count(allowed, kind) == 0; });
  add_those_of(usual);
  add_those_of(allowed);
  return variants;
}

std::vector<int> comm_sms_to_try(const Scenario& scenario) {
  const std::optional<double> usual = TimingModel(scenario.cluster.device, scenario.timing).contended_comm_sms();
  if (!usual) return {};
  const std::array<std::vector<double>, 3> shares_by_effort{{{}, {0.5, 0.25}, {0.75, 0.5, 0.375, 0.25, 0.125}}};
  std::vector<int> counts;
  for (const double part : shares_by_effort.at(static_cast<std::size_t>(scenario.schedule.effort))) {
    const int count = static_cast<int>(part * *usual);
    if (count > 0 && std::ranges::count(counts, count) == 0) counts.push_back(count);
  }
  return counts;
}

}  // namespace streamsim
