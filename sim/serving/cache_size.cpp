#include "serving/cache_size.h"

#include <algorithm>

namespace streamsim {

Bytes CacheCurve::operator()(std::int64_t tokens) const {
  const auto beyond = static_cast<double>(ceil_div(tokens, page_tokens) * page_tokens - knee);
  return {checked_round(at_knee + beyond * (beyond < 0 ? slope_below : slope_above))};
}

std::int64_t CacheCurve::longest_in(Bytes bytes) const {
  std::int64_t fits = 0;
  for (std::int64_t stride = std::int64_t{1} << 30; stride >= page_tokens; stride /= 2)
    if ((*this)(fits + stride) <= bytes) fits += stride;
  return fits;
}

CacheSize size_cache(const StepTimes& times, const PoolSpec& pool, double memory_fraction, Bytes capacity) {
  const ModelStep& step = times.step();
  const auto memories = [&](const Result& result) {
    std::vector<MemoryUse> stages(step.parallel.pp);
    for (const MemoryUse& memory : memory_of_each(result.outcome.job, result.outcome.timeline, capacity)) {
      MemoryUse& stage = stages[memory.rank / step.parallel.stage_ranks()];
      stage = fullest({stage, memory});
    }
    return stages;
  };
  const auto holding = [&](std::int64_t tokens) { return memories(times.simulated(Phase::decode, 1, 1, tokens - 1)); };
  const std::int64_t page = page_tokens * step.parallel.cp;
  std::int64_t knee = 2 * page;
  for (const Layer& layer : step.model.kinds)
    knee = std::max({knee, layer.reach(), layer.mixer == Mixer::compressed ? layer.compressed.ratio : 0});
  const std::vector<MemoryUse> short_one = holding(page);
  const std::vector<MemoryUse> middling = holding(knee);
  const std::vector<MemoryUse> long_one = holding(2 * knee);
  const std::int64_t prompts = ceil_div(pool.max_batch_tokens, step.model.max_positions.value_or(limits::size));
  const Result prefill = times.simulated(Phase::prefill, prompts, pool.max_batch_tokens / prompts, 0);
  const std::vector<MemoryUse> decode =
      memories(times.simulated(Phase::decode, std::min(pool.max_batch, pool.max_batch_tokens), 1, 0));

  std::vector<CacheSize> stages;
  for (MemoryUse memory : memories(prefill)) {
    const std::size_t stage = stages.size();
    memory.activations = std::max(memory.activations, decode[stage].activations);
    memory.kv_cache = {};
    memory.kv_cache = std::max(Bytes{}, memory.headroom()).scaled(memory_fraction);
    const double at_knee = middling[stage].kv_cache.real();
    stages.push_back({memory,
                      {knee, at_knee, (at_knee - short_one[stage].kv_cache.real()) / static_cast<double>(knee - page),
                       (long_one[stage].kv_cache.real() - at_knee) / static_cast<double>(knee)},
                      prefill.warnings});
  }
  return *std::ranges::min_element(stages, {}, [](const CacheSize& size) {
    return std::pair(size.memory.fits() ? size.curve.longest_in(size.memory.kv_cache) : -1, size.memory.headroom());
  });
}

}  // namespace streamsim
