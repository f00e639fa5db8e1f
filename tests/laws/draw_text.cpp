// A draw as the scenario that a user would write.
#include <fmt/format.h>

#include <map>

#include "laws/draw.h"

namespace streamsim::testing::laws {
namespace {

std::string layer_keys(const Model& model) {
  std::string text;
  const auto& [q_rank, kv_rank, nope, rope, v_dim, index_heads, index_dim, index_top_k] = model.latent;
  const std::string indexer =
      fmt::format(", index_heads: {}, index_dim: {}, index_top_k: {}", index_heads, index_dim, index_top_k);
  if (model.has("full") || model.has("sliding") || model.has("chunked"))
    text += fmt::format(
        ", kv_heads: {}, head_dim: {}, qk_norm: {}, qkv_bias: {}, out_bias: {}, attention_sinks: {}, output_gate: {}",
        model.kv_heads, model.head_dim, model.qk_norm, model.qkv_bias, model.out_bias, model.attention_sinks,
        model.output_gate);
  if (model.has("sliding")) text += fmt::format(", window: {}", model.window);
  if (model.has("chunked")) text += fmt::format(", chunk: {}", model.chunk);
  if (model.has("dense")) text += fmt::format(", ffn: {}", model.ffn);
  if (model.has("latent"))
    text += fmt::format(", latent: {{q_rank: {}, kv_rank: {}, nope_dim: {}, rope_dim: {}, v_dim: {}{}}}", q_rank,
                        kv_rank, nope, rope, v_dim, index_heads > 0 ? indexer : "");
  if (const auto& it = model.linear; model.has("linear"))
    text += fmt::format(", linear: {{key_heads: {}, value_heads: {}, key_dim: {}, value_dim: {}, conv: {}}}",
                        it.key_heads, it.value_heads, it.key_dim, it.value_dim, it.conv);
  if (const auto& it = model.mamba; model.has("mamba"))
    text += fmt::format(", mamba: {{heads: {}, head_dim: {}, state: {}, groups: {}, conv: {}}}", it.heads, it.head_dim,
                        it.state, it.groups, it.conv);
  if (const auto& it = model.experts; model.has("experts"))
    text += fmt::format(
        ", experts: {{count: {}, top_k: {}, ffn: {}, shared_ffn: {}, groups: {}, top_groups: {}, shared_gate: {}, "
        "bias: {}}}",
        it.count, it.top_k, it.ffn, it.shared_ffn, it.groups, it.top_groups, it.shared_gate, it.bias);
  return text;
}

std::string model_text(const Model& model) {
  std::vector<std::string> mixers;
  std::vector<std::string> feed_forwards;
  for (const LayerKinds& layer : model.layers) {
    mixers.push_back(layer.mixer);
    feed_forwards.push_back(layer.feed_forward);
  }
  return fmt::format(
      "{{layers: {}, mixers: [{}], feed_forwards: [{}], hidden: {}, heads: {}, vocab: {}, max_positions: {}, "
      "gated_mlp: {}, tied_embeddings: {}, mlp_bias: {}, layer_norm: {}, post_norms: {}, learned_positions: {}{}}}",
      model.layers.size(), fmt::join(mixers, ", "), fmt::join(feed_forwards, ", "), model.hidden, model.heads,
      model.vocab, model.max_positions, model.gated_mlp, model.tied_embeddings, model.mlp_bias, model.layer_norm,
      model.post_norms, model.learned_positions, layer_keys(model));
}

// The keys that have a bearing. The others are left to their defaults.
struct Written {
  std::vector<std::string> entries;
  std::set<std::string> choices;

  void key(const std::string& name, const auto& value, bool bears) {
    if (!bears) return;
    entries.push_back(fmt::format("{}: {}", name, value));
    choices.insert(name);
  }
  void word(const std::string& name, const std::string& value, bool bears) {
    if (bears) choices.insert(entries.emplace_back(name + ": " + value));
  }
  std::string text() const { return fmt::format("{{{}}}", fmt::join(entries, ", ")); }
};

Written parallel_keys(const Draw& draw) {
  const Layout& it = draw.layout;
  Written keys;
  for (const auto& [name, ranks] :
       {std::pair{"tp", it.tp}, {"cp", it.cp}, {"dp", it.dp}, {"pp", it.pp}, {"vpp", it.vpp}})
    keys.key(name, ranks, ranks > 1);
  keys.key("ep", it.ep, it.ep > 1 || it.moe_tp != it.tp);
  keys.key("moe_tp", it.moe_tp, it.ep > 1 || it.moe_tp != it.tp);
  keys.key("mlp_tp", it.mlp_tp, it.mlp_tp != it.tp);
  keys.key("lm_head_tp", it.lm_head_tp, it.lm_head_tp != it.tp);
  keys.key("shard_group", it.shard_group, it.shard_group != it.dp);
  keys.key("sequence_parallel", true, it.sequence_parallel);
  keys.key("stage_layers", fmt::format("[{}]", fmt::join(it.stage_layers, ", ")), !it.stage_layers.empty());
  keys.word("cp_exchange", it.cp_exchange, it.cp > 1);
  keys.word("pipeline", it.pipeline, draw.trains() && it.pp > 1);
  keys.word("sharding", it.sharding, draw.trains() && it.stage_ranks() > 1);
  return keys;
}

Written rewrite_keys(const Rewriting& it) {
  Written keys;
  keys.key("split_batch", it.split_batch, it.split_batch > 1);
  keys.key("chunks", it.chunks, it.chunks > 1);
  keys.key("comm_sms", it.comm_sms, it.comm_sms > 0);
  keys.key("gradient_buckets", fmt::format("{} MiB", it.gradient_buckets), it.gradient_buckets > 0);
  keys.key("fused_collectives", true, it.fused_collectives);
  keys.key("weight_gradients", true, it.weight_gradients);
  keys.key("prefetch", true, it.prefetch);
  keys.key("fused_norms", true, it.fused_norms);
  keys.key("paired_passes", true, it.paired_passes);
  keys.word("backend", it.backend, !it.backend.empty());
  return keys;
}

Written workload_keys(const Draw& draw) {
  Written keys;
  keys.word("phase", draw.phase, true);
  keys.word("routing", draw.routing, draw.model.has("experts"));
  keys.word("recompute", draw.recompute, draw.trains());
  keys.key("batch", draw.batch, true);
  keys.key("tokens", draw.tokens, true);
  keys.key("context", draw.context, draw.context > 0);
  keys.key("micro_batch", draw.micro_batch, draw.micro_batch > 0);
  keys.key("draft", fmt::format("{{depth: {}, acceptance: 0.5, layers: {}}}", draw.draft_depth, draw.draft_layers),
           draw.draft_depth > 0);
  return keys;
}

}  // namespace

double peak_of(const std::string& format) {
  static const std::map<std::string, double> peaks{{"fp32", 5e13}, {"bf16", 1e14}, {"fp16", 1e14},
                                                   {"fp8", 2e14},  {"int8", 2e14}, {"fp4", 4e14}};
  return peaks.at(format);
}

// The device's arithmetic is slow beside its memory and links, so that small models can come close to its peak.
std::string scenario_text(const Draw& draw) {
  return fmt::format(
      "cluster: {{device: {{name: drawn, sms: 100, vector: {{fp32: 50 TFLOP/s}},\n"
      "  matrix: {{fp32: 50 TFLOP/s, bf16: 100 TFLOP/s, fp8: 200 TFLOP/s, int8: 200 TOP/s, fp4: 400 TFLOP/s}},\n"
      "  memory: {{capacity: 1000 GB, bandwidth: 8 TB/s}}, interconnect: [{}{{bandwidth: 400 GB/s, latency: 2 "
      "us}}]}}}}\n"
      "model: {}\nparallel: {}\nworkload: {}\nprecision: {}\nfusion: {}\n"
      "software: {{name: drawn, attention: {}, gradients: {}}}\n"
      "timing: {{estimator: {}}}\nschedule: {{policy: {}, rewrites: {}}}\n",
      draw.has_nodes ? "{devices: 8, bandwidth: 900 GB/s, latency: 1 us}, " : "", model_text(draw.model),
      parallel_keys(draw).text(), workload_keys(draw).text(), draw.formats.text, draw.fusion,
      draw.fused_attention ? "fused" : "unfused", draw.gradients, draw.estimator, draw.policy,
      rewrite_keys(draw.rewrites).text());
}

std::set<std::string> choices_made(const Draw& draw) {
  std::set<std::string> choices = parallel_keys(draw).choices;
  choices.merge(rewrite_keys(draw.rewrites).choices);
  choices.merge(workload_keys(draw).choices);
  choices.insert(fmt::format("{} in {}", draw.trains() ? "training" : "inference", draw.formats.text));
  for (const LayerKinds& layer : draw.model.layers)
    choices.insert({"mixers: " + layer.mixer, "feed_forwards: " + layer.feed_forward});
  if (draw.model.has("latent")) choices.insert(draw.model.latent.index_heads > 0 ? "an indexer" : "no indexer");
  if (draw.model.has("experts") && draw.model.experts.shared_ffn > 0) choices.insert("shared experts");
  return choices;
}

}  // namespace streamsim::testing::laws
