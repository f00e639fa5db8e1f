#include "frontends/model/parallel/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/error.h"

namespace streamsim {
namespace {

// The first rule that a degree breaks, as the end of a sentence that starts with it.
class Rules {
 public:
  explicit Rules(std::int64_t degree) : degree_(degree) {}

  Rules& need(bool holds, std::string_view what) {
    if (!holds && broken.empty()) broken = what;
    return *this;
  }
  Rules& divides(std::int64_t count, std::string_view what, bool applies = true) {
    return !applies || count % degree_ == 0 ? *this : need(false, fmt::format("must divide the {} {}", count, what));
  }
  Rules& nests_with(std::int64_t count, std::string_view what, bool applies = true) {
    return !applies || count % degree_ == 0 || degree_ % count == 0
               ? *this
               : need(false, fmt::format("must divide the {} {}, or be a multiple of them", count, what));
  }

  std::string broken;

 private:
  std::int64_t degree_;
};

template <class Judge>
void check_degree(std::string_view key, int degree, Judge judge) {
  const std::string broken = judge(degree).broken;
  if (broken.empty()) return;
  int near = degree;
  while (near > 1 && !judge(near).broken.empty()) --near;
  throw ScenarioError(fmt::format("parallel.{}", key),
                      fmt::format("{0} {1} {2}; {0} {3} works", key, degree, broken, near));
}

// The rules of all kinds of layer for one degree. `judge` adds those of one kind.
template <class Judge>
void check_layers(const ModelSpec& model, std::string_view key, int degree, Judge judge) {
  check_degree(key, degree, [&](int tried) {
    Rules rules(tried);
    for (const Layer& layer : model.kinds) judge(rules, layer, tried);
    return rules;
  });
}

void check_attention_layout(const ModelSpec& model, const ModelStep& step) {
  const ParallelSpec& parallel = step.parallel;
  check_layers(model, "tp", parallel.tp, [&](Rules& rules, const Layer& layer, int /*tp*/) {
    rules.divides(layer.heads, "heads", layer.has(Module::q))
        .nests_with(layer.kv_heads, "kv_heads", is_grouped_query(layer.mixer))
        .divides(layer.compressed.out_groups, "groups of the output projection", layer.mixer == Mixer::compressed)
        .divides(layer.linear.key_heads, "key heads of linear attention", layer.mixer == Mixer::linear)
        .divides(layer.mamba.heads, "Mamba heads", layer.mixer == Mixer::mamba)
        .divides(layer.ffn, "columns of the MLP", layer.has(Module::up) && parallel.mlp_tp == parallel.tp);
  });
  const bool decodes = step.workload.phase == Phase::decode;
  check_layers(model, "cp", parallel.cp, [&](Rules& rules, const Layer& layer, int cp) {
    const bool deals_heads = !decodes && is_grouped_query(layer.mixer) &&
                             (layer.reach() > 0 || parallel.cp_exchange == CpExchange::all_to_all);
    rules
        .need(cp == 1 || !layer.has(Module::scan_in),
              "cannot cut a sequence that linear attention or Mamba scans in order")
        .need(cp == 1 || layer.mixer != Mixer::compressed, "is not modelled for compressed attention")
        .need(cp <= (decodes ? step.workload.context + 1 : step.workload.tokens),
              "is more than the tokens that it would share out")
        .need(cp <= limits::ring_ranks, "passes the limit on a ring")
        .divides(layer.heads / parallel.tp, "heads of a rank, which an all-to-all deals out", deals_heads);
  });
}

void check_regroupings(const ModelSpec& model, const ParallelSpec& parallel) {
  const auto regroups = [&](Rules& rules) -> Rules& {
    return rules.divides(parallel.stage_ranks(), "ranks of a stage").nests_with(parallel.tp, "ranks of tp");
  };
  const auto is_parallel = [](const Layer& layer) { return layer.parallel_mlp != ParallelMlp::none; };
  if (parallel.mlp_tp != parallel.tp && std::ranges::any_of(model.kinds, is_parallel))
    throw ScenarioError("parallel.mlp_tp", "an MLP that runs beside attention is sharded with it; leave out mlp_tp");
  check_layers(model, "mlp_tp", parallel.mlp_tp, [&](Rules& rules, const Layer& layer, int /*ranks*/) {
    regroups(rules).divides(layer.ffn, "columns of the MLP", layer.has(Module::up));
  });
  check_degree("lm_head_tp", parallel.lm_head_tp, [&](int ranks) {
    Rules rules(ranks);
    return regroups(rules);
  });
  if (parallel.redundant_experts > 0 && (parallel.ep == 1 || !model.has(FeedForward::experts)))
    throw ScenarioError("parallel.redundant_experts", "redundant_experts needs a model with experts, and ep above 1");
  if (!model.has(FeedForward::experts)) {
    check_degree("ep", parallel.ep, [](int ep) { return Rules(ep).need(ep == 1, "needs a model with experts"); });
    if (parallel.moe_tp != parallel.tp)
      throw ScenarioError("parallel.moe_tp", "moe_tp needs a model with experts; leave it out");
    return;
  }
  check_layers(model, "moe_tp", parallel.moe_tp, [&](Rules& rules, const Layer& layer, int /*ranks*/) {
    rules.divides(parallel.stage_ranks(), "ranks of a stage")
        .divides(layer.experts.ffn, "columns of an expert", layer.has(Module::experts));
  });
  std::int64_t held = 0;
  for (const Layer& layer : model.kinds)
    if (layer.has(Module::experts)) held = std::gcd(held, layer.experts.count + parallel.redundant_experts);
  check_degree("ep", parallel.ep, [&](int ep) {
    const std::int64_t group = std::int64_t{ep} * parallel.moe_tp;
    return Rules(ep)
        .divides(held, parallel.redundant_experts > 0 ? "experts, with the redundant ones" : "experts")
        .divides(parallel.stage_ranks() / parallel.moe_tp, "groups of moe_tp ranks in a stage")
        .need(group % parallel.tp == 0 || parallel.tp % group == 0,
              "times moe_tp must divide tp, or be a multiple of it");
  });
}

void check_shared_caches(const ModelStep& step) {
  if (step.parallel.pp == 1 || step.workload.scope == Scope::layer) return;
  const std::vector<int> bounds = stage_bounds(step, step.parallel.pp * step.parallel.vpp);
  for (int layer = 0; layer < std::ssize(step.model.layers); ++layer) {
    const int first_of_stage = *std::prev(std::ranges::upper_bound(bounds, layer));
    const std::optional<int> source = step.model.source_of(layer);
    if (step.model.layer(layer).shares_cache && source >= 0 && source < first_of_stage)
      throw ScenarioError("parallel.pp",
                          fmt::format("layer {} reads the cache of layer {}, so no stage may start between "
                                      "them; choose the stages with parallel.stage_layers, or use pp 1",
                                      layer, *source));
  }
}

void check_stages(const ModelStep& step) {
  const auto layers = std::ssize(step.model.layers);
  const std::vector<int>& split = step.parallel.stage_layers;
  check_degree("pp", step.parallel.pp,
               [&](int pp) { return Rules(pp).need(pp <= layers, fmt::format("is more than the {} layers", layers)); });
  const std::int64_t chunks = std::int64_t{step.parallel.pp} * step.parallel.vpp;
  check_degree("vpp", step.parallel.vpp, [&](int vpp) {
    return Rules(vpp)
        .need(vpp == 1 || (step.parallel.pp > 1 && step.parallel.pipeline <= Pipeline::gpipe),
              "needs a 1f1b or gpipe pipeline of 2 stages or more")
        .need(std::int64_t{step.parallel.pp} * vpp <= layers + 2,
              fmt::format("makes more chunks than the {} layers, the embedding and the loss", layers));
  });
  if (!split.empty() &&
      (std::ssize(split) != chunks || std::accumulate(split.begin(), split.end(), std::int64_t{0}) != layers))
    throw ScenarioError(
        "parallel.stage_layers",
        fmt::format("stage_layers needs {} numbers, one for each chunk, that add up to the {} layers", chunks, layers));
}

void check_training(const ModelStep& step) {
  const ParallelSpec& parallel = step.parallel;
  const std::int64_t batch = step.workload.batch;
  for (const auto& [key, ranks] : {std::pair{"mlp_tp", parallel.mlp_tp}, {"lm_head_tp", parallel.lm_head_tp}})
    if (ranks != parallel.tp)
      throw ScenarioError(fmt::format("parallel.{}", key),
                          fmt::format("in training, {0} must equal tp; {0} {1} works", key, parallel.tp));
  const bool is_dual = parallel.pipeline == Pipeline::dualpipe;
  if (is_dual && parallel.pp % 2 != 0)
    throw ScenarioError("parallel.pp", fmt::format("dualpipe needs an even pp, not {}", parallel.pp));
  check_degree("shard_group", parallel.shard_group.value_or(1),
               [&](int replicas) { return Rules(replicas).divides(parallel.dp, "replicas of dp"); });
  const std::int64_t round = checked_product(parallel.dp, step.workload.micro_batch.value_or(1));
  const std::int64_t multiple = checked_product(round, is_dual ? 2 : parallel.vpp > 1 ? parallel.pp : 1);
  const std::int64_t least = is_dual ? checked_product(round, 2, parallel.pp) : multiple;
  if (batch % multiple != 0 || batch < least)
    throw ScenarioError("workload.batch",
                        fmt::format("batch {} must be a multiple of dp {} times micro_batch {}{}; batch {} works",
                                    batch, parallel.dp, round / parallel.dp,
                                    is_dual ? ", and give dualpipe an even number of micro-batches, at least twice pp"
                                    : parallel.vpp > 1 ? ", times pp when chunks are interleaved"
                                                       : "",
                                    std::max(least, ceil_div(batch, multiple) * multiple)));
}

}  // namespace

void check_layout(const ModelStep& step, const Device& device) {
  check_attention_layout(step.model, step);
  check_regroupings(step.model, step.parallel);
  check_stages(step);
  check_shared_caches(step);
  if (step.workload.phase == Phase::train) check_training(step);
  if (!step.software.fused_attention && step.parallel.cp > 1)
    throw ScenarioError("parallel.cp", "cp needs fused attention; cp 1 works");
  std::set<Format> formats = formats_in(step.model, step.precision);
  formats.insert(step.precision);
  for (const Format& format : formats)
    if (is_narrow(format.activations) && !device.multiplies(format.activations))
      throw ScenarioError(
          "precision",
          fmt::format(
              "{} has no {} matrix arithmetic; 'precision: {{{}activations: bf16}}' runs it weight-only", device.name,
              name_of(format.activations),
              is_narrow(step.precision.weights) ? fmt::format("weights: {}, ", name_of(step.precision.weights)) : ""));
}

// Where the layers do not divide evenly, the embedding and the head each take a layer's place.
std::vector<int> stage_bounds(const ModelStep& step, int chunks) {
  const int layers = static_cast<int>(step.model.layers.size());
  const int ends = layers % chunks == 0 ? 0 : 1;
  const int slots = layers + 2 * ends;
  std::vector<int> bounds{0};
  for (int chunk = 0; chunk < chunks; ++chunk) {
    const int even =
        std::clamp(static_cast<int>(ceil_div(std::int64_t{slots} * (chunk + 1), chunks)) - ends, 0, layers);
    bounds.push_back(step.parallel.stage_layers.empty() ? even : bounds.back() + step.parallel.stage_layers[chunk]);
  }
  return bounds;
}

int micro_batch_count(const ModelStep& step) {
  return static_cast<int>(step.workload.batch / step.parallel.dp / step.workload.micro_batch.value_or(1));
}

bool joins_replicas(const ModelStep& step) {
  const ParallelSpec& parallel = step.parallel;
  const auto is_wider = [&](int ranks) { return parallel.tp * parallel.cp % ranks != 0; };
  return is_wider(parallel.mlp_tp) || is_wider(parallel.lm_head_tp) || is_wider(parallel.ep * parallel.moe_tp);
}

}  // namespace streamsim
