#include "frontends/model/training/training_variants.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include "frontends/model/training/training.h"

namespace streamsim {
namespace {

// On one rank. Every layer has at least its dense MLP, if all of them have one.
Bytes least_gradients_of_a_layer(const ModelStep& step) {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (const Layer& layer : step.model.kinds) {
    if (layer.feed_forward != FeedForward::dense) return {};
    least =
        std::min(least, checked_product(layer.gated_mlp ? 3 : 2, step.model.hidden, layer.ffn / step.parallel.mlp_tp));
  }
  return bytes_of(least, step.software.gradients);
}

// A training step's rewrites add up, so all that bear on it come first, and then changes of one.
std::vector<Rewrites> rewritings_of(const ModelStep& step, const std::vector<Rewrite>& allowed) {
  const ParallelSpec& parallel = step.parallel;
  constexpr Bytes mebibyte{1 << 20};
  const auto may = [&](Rewrite rewrite, bool bears) { return bears && std::ranges::count(allowed, rewrite) > 0; };
  const bool has_replicas = parallel.dp * parallel.cp > 1;
  const Rewrites all{
      .chunks = may(Rewrite::chunks, parallel.tp > 1) ? 4 : 1,
      .gradient_buckets = may(Rewrite::gradient_buckets, has_replicas) ? mebibyte.times(128) : Bytes{},
      .weight_gradients = may(Rewrite::weight_gradients,
                              parallel.tp * parallel.cp * parallel.ep > 1 && parallel.pipeline <= Pipeline::gpipe),
      .prefetch = may(Rewrite::prefetch, has_replicas && parallel.sharding != Sharding::none),
      .paired_passes =
          may(Rewrite::paired_passes, can_pair(step) && (parallel.ep > 1 || parallel.pipeline == Pipeline::dualpipe))};
  std::vector<Rewrites> variants;
  const auto vary = [&](const auto& change) {
    Rewrites variant = all;
    change(variant);
    if (variant != Rewrites{} && std::ranges::count(variants, variant) == 0) variants.push_back(variant);
  };
  for (const int chunks : {4, 2, 1}) vary([&](Rewrites& each) { each.chunks = std::min(each.chunks, chunks); });
  vary([](Rewrites& each) { each.paired_passes = false; });
  vary([](Rewrites& each) { each.weight_gradients = false; });
  if (may(Rewrite::fused_collectives, parallel.tp > 1))
    vary([](Rewrites& each) { std::tie(each.chunks, each.fused_collectives) = std::tuple(1, true); });
  // A bucket holds whole layers, so all the sizes up to one layer's gradients come to the same.
  const Bytes layer = least_gradients_of_a_layer(step);
  for (const double factor : {8.0, 0.25, 32.0})
    if (all.gradient_buckets.scaled(std::max(1.0, factor)) > layer)
      vary([&](Rewrites& each) { each.gradient_buckets = each.gradient_buckets.scaled(factor); });
  return variants;
}

}  // namespace

std::vector<Variant> training_variants(const ModelStep& step, const ScheduleSpec& schedule,
                                       const std::vector<Rewrite>& allowed, std::int64_t trials) {
  std::vector<Variant> variants{{schedule.rewrites.value_or(Rewrites{}), false}};
  const auto affordable = static_cast<std::size_t>(std::max<std::int64_t>(1, trials - 2));
  const auto add_those_of = [&](const std::vector<Rewrite>& kinds) {
    std::vector<Rewrites> wanted = rewritings_of(step, kinds);
    const bool tries_transports = affordable >= 3 * wanted.size() + 3;
    wanted.resize(std::min(wanted.size(), affordable));
    wanted.push_back(variants.front().rewrites);
    for (const Rewrites& rewrites : wanted) {
      const auto known = std::ranges::find(variants, rewrites, &Variant::rewrites);
      (known == variants.end() ? variants.emplace_back(Variant{rewrites, false}) : *known).tries_transports |=
          tries_transports;
    }
  };
  // All that a plain run tries is among them, so a comparison cannot lose to it.
  std::vector<Rewrite> usual = usual_rewrites(step);
  std::erase_if(usual, [&](Rewrite kind) { return std::ranges::count(allowed, kind) == 0; });
  add_those_of(usual);
  add_those_of(allowed);
  return variants;
}

std::vector<Rewrite> usual_rewrites(const ModelStep& step) {
  std::vector<Rewrite> usual = step.software.overlap;
  if (step.parallel.pipeline == Pipeline::dualpipe && std::ranges::count(usual, Rewrite::paired_passes) == 0)
    usual.push_back(Rewrite::paired_passes);
  return usual;
}

}  // namespace streamsim
