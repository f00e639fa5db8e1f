#include "serving/cache_size.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace streamsim {
namespace {

constexpr Bytes mebibyte{1 << 20};

// What SGLang keeps from the weights and the cache, for its activations, its CUDA graphs and its communication.
Bytes usual_reserve(const ModelStep& step, const PoolSpec& pool, Bytes capacity) {
  constexpr std::int64_t graph_batch = 256;
  const std::int64_t chunk =
      std::min(pool.max_batch_tokens, step.software.limits_on(pool.cluster.device).max_batch_tokens);
  const Bytes reserve =
      mebibyte.times(512 + 3 * chunk / 2 + 2 * graph_batch + 128LL * step.parallel.tp * step.parallel.pp);
  return capacity > mebibyte.times(60LL * 1024) ? std::max(reserve, mebibyte.times(10LL * 1024)) : reserve;
}

// `memory` has the weights and the activations of the fullest step.
CacheSize share_out(MemoryUse memory, const ModelStep& step, const PoolSpec& pool, std::optional<double> fraction) {
  constexpr double usual_fraction = 0.9;
  const Software& software = step.software;
  memory.kv_cache = {};
  memory.activations =
      std::max(memory.activations, software.sampler_memory.times(checked_product(step.model.vocab, pool.max_batch)));
  if (software.runtime_memory)
    memory.workspace = *software.runtime_memory + (step.parallel.stage_ranks() > 1 ? software.group_memory : Bytes{});
  Bytes set_aside = memory.capacity.scaled(1 - fraction.value_or(usual_fraction));
  if (software.memory_rule == MemoryRule::free) set_aside = {};
  Words warnings;
  if (software.memory_rule == MemoryRule::weights_and_cache) {  // the activations come out of the reserve
    if (fraction && set_aside < memory.activations)
      warnings.push_back(fmt::format(
          "This memory_fraction leaves {} for the {} of a full step's activations. The cache is cut to make room; a "
          "real server would run out of memory.",
          to_text(set_aside), to_text(memory.activations)));
    set_aside =
        std::max(Bytes{}, (fraction ? set_aside : usual_reserve(step, pool, memory.capacity)) - memory.activations);
  }
  memory.workspace += set_aside;
  memory.kv_cache = std::max(Bytes{}, memory.headroom())
                        .scaled(software.memory_rule == MemoryRule::free ? fraction.value_or(usual_fraction) : 1);
  return {memory, set_aside, {}, warnings};
}

}  // namespace

Bytes CacheCurve::operator()(std::int64_t tokens) const {
  return fixed + below.times(std::min(tokens, knee)) + above.times(std::max<std::int64_t>(0, tokens - knee));
}

std::int64_t CacheCurve::longest_in(Bytes bytes) const {
  std::int64_t fits = 0;
  for (std::int64_t stride = std::int64_t{1} << 30; stride >= page_tokens; stride /= 2)
    if ((*this)(fits + stride) <= bytes) fits += stride;
  return fits;
}

CacheSize size_cache(const StepSimulator& steps, StepTimeCache& known, const PoolSpec& pool,
                     std::optional<double> memory_fraction) {
  const ModelStep& step = steps.step();
  const auto by_stage = [&](const StepMemory& result) {
    std::vector<MemoryUse> stages(step.parallel.pp);
    for (const MemoryUse& memory : result.memories) {
      MemoryUse& stage = stages[step.parallel.stage_of(memory.rank)];
      stage = fullest({stage, memory});
    }
    return stages;
  };
  const auto holding = [&](std::int64_t tokens) {
    return by_stage(known.memory_of(steps, Phase::decode, 1, 1, tokens - 1 - step.workload.draft.depth));
  };
  const std::int64_t page = page_tokens * step.parallel.cp;
  std::int64_t knee = 0;
  for (const Layer& layer : step.model.kinds)
    knee = std::max({knee, layer.reach(), layer.mixer == Mixer::compressed ? layer.compressed.ratio : 0});
  const bool has_knee = knee > page;
  if (!has_knee) knee = page;
  const std::vector<MemoryUse> middling = holding(knee);
  const std::vector<MemoryUse> long_one = holding(2 * knee);
  const std::vector<MemoryUse> short_one = has_knee ? holding(page) : middling;

  const std::int64_t prompts = ceil_div(pool.max_batch_tokens, step.model.max_positions.value_or(limits::size));
  const StepMemory& prefill = known.memory_of(steps, Phase::prefill, prompts, pool.max_batch_tokens / prompts, 0);
  const std::vector<MemoryUse> decode =
      by_stage(known.memory_of(steps, Phase::decode, std::min(pool.max_batch, pool.max_batch_tokens), 1, 0));
  std::vector<CacheSize> stages;
  for (MemoryUse memory : by_stage(prefill)) {
    const std::size_t stage = stages.size();
    memory.activations = std::max(memory.activations, decode[stage].activations);
    CacheSize& size = stages.emplace_back(share_out(memory, step, pool, memory_fraction));
    const Bytes at_knee = middling[stage].kv_cache;
    const Bytes above{ceil_div((long_one[stage].kv_cache - at_knee).count, knee)};
    const Bytes below = has_knee ? Bytes{ceil_div((at_knee - short_one[stage].kv_cache).count, knee - page)} : above;
    size.curve = {std::max(Bytes{}, at_knee - below.times(knee)) + above.times(page_tokens / 2), has_knee ? knee : 0,
                  below, above};
    size.warnings.insert(size.warnings.begin(), prefill.warnings.begin(), prefill.warnings.end());
  }
  return *std::ranges::min_element(stages, {}, [](const CacheSize& size) {
    return std::pair(size.memory.fits() ? size.curve.longest_in(size.memory.kv_cache) : -1, size.memory.headroom());
  });
}

}  // namespace streamsim
