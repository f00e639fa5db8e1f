#include "workload/transformer.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "workload/blocks.h"

namespace streamsim {
namespace {

void check_layout(const ModelStep& step) {
  const ModelSpec& model = step.model;
  const auto broken_rule = [&](int tp) -> std::string {
    if (model.heads % tp != 0) return fmt::format("tp {} must divide the model's {} heads", tp, model.heads);
    if (model.kv_heads % tp != 0 && tp % model.kv_heads != 0)
      return fmt::format("tp {} must divide the model's {} kv_heads, or be a multiple of them", tp, model.kv_heads);
    return model.ffn % tp == 0 ? "" : fmt::format("tp {} must divide the model's ffn width of {}", tp, model.ffn);
  };
  if (const std::string rule = broken_rule(step.parallel.tp); !rule.empty()) {
    int tp = step.parallel.tp;
    while (!broken_rule(tp).empty()) --tp;
    throw ScenarioError("parallel.tp", fmt::format("{}; tp {} works", rule, tp));
  }
  if (step.workload.batch % step.parallel.dp != 0)
    throw ScenarioError("workload.batch", fmt::format("batch {} counts the whole cluster, so dp {} must divide it",
                                                      step.workload.batch, step.parallel.dp));
}

// Whole sequences where there are enough, else a stretch of the tokens of each.
std::vector<Batch> cut_batch(const ModelStep& step, int parts) {
  const WorkloadSpec& work = step.workload;
  const std::int64_t sequences = work.batch / step.parallel.dp;
  const auto share = [&](std::int64_t total, int part) { return ceil_div(total - part, parts); };
  std::vector<Batch> batches;
  std::int64_t cached = work.context;
  for (int part = 0; part < parts; ++part) {
    if (sequences % parts == 0 || work.tokens < parts) {
      batches.push_back({{share(sequences, part), work.tokens, work.context + work.tokens}});
    } else {
      cached += share(work.tokens, part);
      batches.push_back({{sequences, share(work.tokens, part), cached}, part == parts - 1});
    }
  }
  return batches;
}

int chosen_layer(const ModelStep& step) {
  if (step.workload.layer) return *step.workload.layer;
  const std::vector<Layer>& layers = step.model.layers;
  std::map<Layer, int> counts;
  for (const Layer& layer : layers) ++counts[layer];
  return static_cast<int>(std::ranges::max_element(layers, {}, [&](const Layer& layer) { return counts[layer]; }) -
                          layers.begin());
}

// Chains calls of blocks, building each distinct block once.
class Assembler {
 public:
  Assembler(Workload& workload, std::vector<Batch> batches)
      : workload_(workload), batches_(std::move(batches)), previous_(batches_.size()) {}

  template <class Build>
  void call(const std::string& kind, int layer, Build build) {
    for (int part = 0; part < std::ssize(batches_); ++part) {
      const Batch& batch = batches_[part];
      const auto [entry, is_new] = blocks_.try_emplace(
          {kind, batch.sequences.count, batch.sequences.q_len, batch.sequences.kv_len}, workload_.blocks.size());
      if (is_new) workload_.blocks.push_back(build(batch));
      Call call{.block = entry->second, .repeat = layer, .part = part};
      if (layer != no_repeat) call.prefix = fmt::format("layer{}.", layer);
      if (batches_.size() > 1) call.prefix += fmt::format("b{}.", part);
      if (const std::optional<std::size_t> previous = std::exchange(previous_[part], workload_.calls.size()))
        for (const TensorId output : workload_.blocks[workload_.calls[*previous].block].outputs)
          call.bindings.push_back({static_cast<TensorId>(call.bindings.size()), *previous, output});
      workload_.calls.push_back(std::move(call));
    }
  }

 private:
  Workload& workload_;
  std::vector<Batch> batches_;
  std::vector<std::optional<std::size_t>> previous_;  // each part's last call
  std::map<std::tuple<std::string, std::int64_t, std::int64_t, std::int64_t>, std::size_t> blocks_;
};

}  // namespace

bool can_split(const ModelStep& step, int parts) {
  return step.workload.batch / step.parallel.dp >= parts || step.workload.tokens >= parts;
}

Workload transformer_workload(const ModelStep& step, const Cluster& cluster, int parts) {
  check_layout(step);
  Workload workload;
  const Ranks ranks = rank_range(0, cluster.devices);
  workload.placements.emplace_back(Placement::Mode::apart, std::vector<Ranks>{ranks}, cluster.device.tiers);
  workload.placements.emplace_back(Placement::Mode::together, strided_groups(ranks, step.parallel.tp, 1),
                                   cluster.device.tiers);
  const std::int64_t positions = step.workload.context + step.workload.tokens;
  if (positions > step.model.max_positions.value_or(positions))
    workload.warnings.push_back(fmt::format("Sequences of {} tokens pass the model's {} positions.",
                                            with_commas(positions), with_commas(*step.model.max_positions)));

  constexpr int most_drafted_tokens = 16;
  if (step.workload.phase == Phase::decode && step.workload.tokens > most_drafted_tokens)
    workload.warnings.push_back(fmt::format(
        "A decode of {} new tokens for each sequence is a prefill; tokens already cached go in workload.context.",
        with_commas(step.workload.tokens)));

  Assembler assembler(workload, cut_batch(step, parts));
  const auto call_layer = [&](int layer, bool adds_result) {
    const Mixer mixer = step.model.layers[layer].mixer;
    assembler.call(fmt::format("mixer {} {}", static_cast<int>(mixer), adds_result), layer,
                   [&](const Batch& batch) { return mixer_block(step, batch, mixer, adds_result); });
    assembler.call("mlp", layer, [&](const Batch& batch) { return feed_forward_block(step, batch); });
  };
  if (step.workload.scope == Scope::layer) {
    call_layer(chosen_layer(step), true);
    return workload;
  }
  assembler.call("embedding", no_repeat, [&](const Batch& batch) { return embedding_block(step, batch); });
  for (int layer = 0; layer < std::ssize(step.model.layers); ++layer) call_layer(layer, layer > 0);
  assembler.call("head", no_repeat, [&](const Batch& batch) { return head_block(step, batch); });
  return workload;
}

}  // namespace streamsim
