// A draw as the scenario that a user would write.
#include "laws/written.h"

namespace streamsim::testing::laws {
namespace {

// Exceptions need a map, where a word may do without them.
std::string precision_text(const Formats& formats) {
  if (formats.except.empty()) return formats.text;
  const auto keys_of = [](const Format& format) {
    Written keys;
    keys.key("weights", format.weights);
    keys.key("activations", format.activations);
    return keys;
  };
  std::vector<std::string> rules;
  for (const FormatRule& rule : formats.except) {
    Written keys = keys_of(rule.format);
    keys.list("modules", rule.modules);
    if (rule.layer) keys.list("layers", std::vector{*rule.layer});
    rules.push_back(keys.text());
  }
  Written keys = keys_of(formats.experts);
  keys.key("kv_cache", formats.cache);
  keys.flag("experts_only", formats.experts.weights != formats.linear.weights);
  keys.list("except", rules);
  return keys.text();
}

Written parallel_keys(const Draw& draw) {
  const Layout& it = draw.layout;
  Written keys;
  for (const auto& [name, ranks] :
       {std::pair{"tp", it.tp}, {"cp", it.cp}, {"dp", it.dp}, {"pp", it.pp}, {"vpp", it.vpp}})
    keys.key(name, ranks, ranks > 1);
  keys.key("ep", it.ep, it.ep > 1 || it.moe_tp != it.tp);
  keys.key("moe_tp", it.moe_tp, it.ep > 1 || it.moe_tp != it.tp);
  keys.key("redundant_experts", it.redundant_experts, it.redundant_experts > 0);
  keys.key("mlp_tp", it.mlp_tp, it.mlp_tp != it.tp);
  keys.key("lm_head_tp", it.lm_head_tp, it.lm_head_tp != it.tp);
  keys.key("shard_group", it.shard_group, it.shard_group != it.dp);
  keys.flag("sequence_parallel", it.sequence_parallel);
  keys.list("stage_layers", it.stage_layers);
  keys.list("order", it.order);
  if (!it.order.empty()) keys.choices.insert("order: " + it.order.front());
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
  keys.flag("fused_collectives", it.fused_collectives);
  keys.flag("weight_gradients", it.weight_gradients);
  keys.flag("prefetch", it.prefetch);
  keys.flag("fused_norms", it.fused_norms);
  keys.flag("paired_passes", it.paired_passes);
  keys.word("backend", it.backend, !it.backend.empty());
  return keys;
}

Written workload_keys(const Draw& draw) {
  Written keys;
  keys.word("phase", draw.phase, true);
  keys.word("routing", draw.routing, draw.model.has("experts"));
  keys.word("recompute", draw.recompute, draw.trains());
  keys.key("batch", draw.batch);
  keys.key("tokens", draw.tokens);
  keys.key("context", draw.context, draw.context > 0);
  keys.key("micro_batch", draw.micro_batch, draw.micro_batch > 0);
  keys.key("draft", fmt::format("{{depth: {}, acceptance: 0.5, layers: {}}}", draw.draft_depth, draw.draft_layers),
           draw.draft_depth > 0);
  return keys;
}

}  // namespace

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
      draw.has_nodes ? "{devices: 8, bandwidth: 900 GB/s, latency: 1 us}, " : "", model_keys(draw.model).text(),
      parallel_keys(draw).text(), workload_keys(draw).text(), precision_text(draw.formats), draw.fusion,
      draw.fused_attention ? "fused" : "unfused", draw.gradients, draw.estimator, draw.policy,
      rewrite_keys(draw.rewrites).text());
}

std::set<std::string> choices_made(const Draw& draw) {
  std::set<std::string> choices = parallel_keys(draw).choices;
  choices.merge(rewrite_keys(draw.rewrites).choices);
  choices.merge(workload_keys(draw).choices);
  choices.insert(fmt::format("{} in {}", draw.trains() ? "training" : "inference", draw.formats.text));
  choices.merge(model_keys(draw.model).choices);
  if (!draw.formats.except.empty()) choices.insert("except");
  return choices;
}

}  // namespace streamsim::testing::laws
