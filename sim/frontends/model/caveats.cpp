#include "frontends/model/caveats.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "frontends/model/parallel/layout.h"
#include "frontends/model/parallel/shards.h"

namespace streamsim {

Words caveats_of(const ModelStep& step) {
  constexpr int most_drafted_tokens = 16;
  const ModelSpec& model = step.model;
  const WorkloadSpec& work = step.workload;
  Words caveats = model.caveats;
  if (const std::optional<std::string> shard = unloadable_shard(step))
    caveats.push_back("This layout would not load: " + *shard + ".");
  if (model.vision_parameters > 0) caveats.emplace_back("The vision tower counts in memory, but images are not timed.");
  if (const std::int64_t positions = work.context + work.tokens; positions > model.max_positions.value_or(positions))
    caveats.push_back(fmt::format("Sequences of {} tokens pass the model's {} positions.", with_commas(positions),
                                  with_commas(*model.max_positions)));
  if (work.phase == Phase::decode && work.tokens > most_drafted_tokens)
    caveats.push_back(fmt::format(
        "A decode of {} new tokens for each sequence is a prefill; tokens already cached go in workload.context.",
        with_commas(work.tokens)));
  if (work.batch < step.parallel.dp && !joins_replicas(step))
    caveats.push_back(fmt::format("workload.batch counts the whole cluster, so {} of the {} replicas are idle.",
                                  step.parallel.dp - work.batch, step.parallel.dp));
  if (work.routing.kind == Routing::power_law && !model.has(FeedForward::experts))
    caveats.emplace_back("workload.routing has no effect: the model has no experts.");

  const ParallelSpec& parallel = step.parallel;
  if (work.phase == Phase::decode && parallel.pp > 1 && work.scope == Scope::model)
    caveats.emplace_back(
        "This is one batch passing through the stages. A server keeps pp batches in flight, for up to pp times these "
        "tokens/s.");
  if (parallel.pp > 1 && model.layer_embedding.width > 0)
    caveats.emplace_back("The per-layer embeddings that later stages need are left out of the pipeline's sends.");
  if (work.phase == Phase::decode && parallel.cp > 1)
    caveats.emplace_back(
        "In decode every cp rank runs the feed-forward blocks on all its replica's tokens, and sends the experts its "
        "own copies.");
  if (parallel.pipeline >= Pipeline::zero_bubble && (parallel.sequence_parallel || work.recompute != Recompute::none))
    caveats.emplace_back(
        "Weight gradients that this pipeline holds back keep their operands whole, so sequence parallelism and "
        "recomputation save less memory here than under 1f1b, or in a stack that makes the operands again.");
  if (work.phase == Phase::train && model.has(FeedForward::experts) && parallel.tp > 1 && !parallel.sequence_parallel)
    caveats.emplace_back("Megatron-LM refuses to train experts with tp and no sequence_parallel.");
  if ((model.has(Mixer::latent) || model.has(Mixer::compressed)) &&
      (!step.software.fused_attention || (parallel.cp > 1 && parallel.cp_exchange == CpExchange::all_to_all)))
    caveats.emplace_back(
        "Latent attention is always fused, and gathers its latents under cp, whatever the scenario says.");

  Words unmeasured;
  if (model.has(Mixer::linear)) unmeasured.emplace_back("linear attention");
  if (model.has(Mixer::mamba)) unmeasured.emplace_back("Mamba layers");
  if (model.has(Mixer::compressed)) unmeasured.emplace_back("compressed attention");
  const auto is_sparse = [](const Layer& layer) {
    return layer.mixer == Mixer::latent && layer.latent.index_heads > 0;
  };
  if (std::ranges::any_of(model.kinds, is_sparse)) unmeasured.emplace_back("sparse attention and its indexer");
  const auto is_wide = [](const Layer& layer) { return is_grouped_query(layer.mixer) && layer.head_dim > 256; };
  if (std::ranges::any_of(model.kinds, is_wide)) unmeasured.emplace_back("attention heads wider than 256");
  if (model.residual_streams > 1) unmeasured.emplace_back("hyper-connections");
  if (!unmeasured.empty())
    caveats.push_back(
        fmt::format("No measurement is behind the times of {}: they follow from their work alone.", join(unmeasured)));
  return caveats;
}

Bytes workspace_of(const Workload& workload) {
  constexpr Bytes for_libraries{256 << 20};
  constexpr Bytes for_a_group{128 << 20};
  std::set<Channel> channels;
  for (const Graph& block : workload.blocks)
    for (const Operator& op : block.operators)
      if (op.about().communicates()) channels.insert(op.channel);
  return for_libraries + for_a_group.times(std::ssize(channels));
}

}  // namespace streamsim
