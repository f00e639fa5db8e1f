#include "frontends/model/parallel/shards.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "frontends/model/layers/feed_forward.h"

namespace streamsim {
namespace {

// The inner width of two products, the first of which is cut by its columns and the second by its depth.
struct Cut {
  std::string_view what;
  Module columns;
  Module depth;
  std::int64_t width;
  int ranks;
  std::string_view remedy;
};

std::vector<Cut> cuts_of(const Layer& layer, const ParallelSpec& parallel) {
  const int sharing = dispatches_tokens(parallel) ? 1 : parallel.ep * parallel.moe_tp;
  const std::int64_t values = layer.mixer == Mixer::latent ? layer.latent.v_dim : layer.v_head_dim;
  return {{"routed experts", Module::experts, Module::experts, layer.experts.ffn, parallel.moe_tp,
           "shard them by ep, with a smaller moe_tp"},
          {"shared experts", Module::shared_up, Module::shared_down, layer.experts.shared_ffn, sharing,
           "use a smaller tp, with dp"},
          {"MLPs", Module::up, Module::down, layer.ffn, parallel.mlp_tp, "use a smaller tp or mlp_tp"},
          {"attention's results", Module::o, Module::o, layer.heads * values, parallel.tp, "use a smaller tp"}};
}

}  // namespace

std::optional<std::string> unloadable_shard(const ModelStep& step) {
  if (!is_narrow(step.precision.weights) && step.precision.except.empty()) return {};
  for (const Layer& layer : step.model.kinds) {
    for (const Cut& cut : cuts_of(layer, step.parallel)) {
      if (cut.ranks == 1 || !layer.has(cut.depth)) continue;
      const Format second = layer.format_of(cut.depth, step.precision);
      std::int64_t block = std::max(layer.format_of(cut.columns, step.precision).block_side(), second.block_side());
      // Integer groups run along the depth. For experts, stacks make them smaller, and they pad those of fp4.
      if (block == 0 && second.weights == DType::int4 && cut.depth != Module::experts) block = second.scale_group;
      const std::int64_t shard = ceil_div(cut.width, cut.ranks);
      if (block > 0 && cut.width % block == 0 && shard % block != 0)
        return fmt::format("{} are {} wide on each of {} ranks, which cuts the checkpoint's blocks of {}; {}", cut.what,
                           shard, cut.ranks, block, cut.remedy);
    }
  }
  return {};
}

}  // namespace streamsim
