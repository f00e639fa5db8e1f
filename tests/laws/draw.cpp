// The generator of steps. It keeps to the rules of a layout, so that few of its draws are refused.
#include "laws/draw.h"

#include <algorithm>

#include "laws/dice.h"

namespace streamsim::testing::laws {
namespace {

void draw_groups(Dice& dice, Draw& draw) {
  const Model& model = draw.model;
  Layout& layout = draw.layout;
  layout.tp = layout.moe_tp = layout.mlp_tp = layout.lm_head_tp = dice.among({1, 2, 4});
  layout.dp = layout.shard_group = dice.from(1, 4);
  layout.sequence_parallel = layout.tp > 1 && dice.one_in(2);
  layout.cp_exchange = dice.word({"ring", "all_to_all"});
  const int cp = dice.from(1, 4);
  const auto takes_cp = [&](const Layer& layer) {
    if (!layer.is_grouped_query()) return layer.mixer == "latent" || layer.mixer == "none";
    const bool deals_heads = !draw.decodes() && (layer.mixer != "full" || layout.cp_exchange == "all_to_all");
    return !deals_heads || layer.heads / layout.tp % cp == 0;
  };
  if (std::ranges::all_of(model.layers, takes_cp)) layout.cp = cp;
  draw.fused_attention = layout.cp > 1 || !dice.one_in(4);

  const auto nests = [&](int ranks) { return ranks % layout.tp == 0 || layout.tp % ranks == 0; };
  const auto is_apart = [](const Layer& layer) { return layer.parallel_mlp == "none"; };
  if (!draw.trains() && std::ranges::all_of(model.layers, is_apart) && dice.one_in(2))
    layout.mlp_tp = dice.divisor_of(layout.stage_ranks(), nests);
  if (!draw.trains() && dice.one_in(2)) layout.lm_head_tp = dice.divisor_of(layout.stage_ranks(), nests);
  if (!model.has("experts")) return;
  const int ranks = dice.one_in(3) ? layout.stage_ranks() : dice.divisor_of(layout.stage_ranks(), nests);
  layout.ep = dice.divisor_of(ranks, [&](int ep) { return model.experts.count % ep == 0; });
  layout.moe_tp = ranks / layout.ep;
}

void draw_stages(Dice& dice, Draw& draw) {
  Layout& layout = draw.layout;
  const int layers = static_cast<int>(draw.model.layers.size());
  layout.pp = std::min(layers, dice.among({1, 1, 2, 2, 3, 4}));
  if (draw.trains() && layout.pp > 1) {
    layout.pipeline = dice.word({"1f1b", "gpipe", "zero_bubble", layout.pp % 2 == 0 ? "dualpipe" : "1f1b"});
    if (layout.pipeline == "1f1b" || layout.pipeline == "gpipe") layout.vpp = dice.from(1, (layers + 2) / layout.pp);
  }
  if (layout.pp == 1 || !dice.one_in(3)) return;
  const int least = draw.trains() ? 0 : 1;
  const int chunks = layout.pp * layout.vpp;
  layout.stage_layers.assign(chunks, least);
  for (int layer = least * chunks; layer < layers; ++layer) ++layout.stage_layers[dice.from(0, chunks - 1)];
}

void draw_order(Dice& dice, Layout& layout) {
  for (const char* name : {"tp", "cp", "dp", "pp"})
    layout.order.insert(layout.order.begin() + dice.from(0, static_cast<int>(layout.order.size())), name);
}

void draw_training(Dice& dice, Draw& draw) {
  Layout& layout = draw.layout;
  layout.sharding = dice.word({"none", "zero1", "zero2", "fsdp"});
  if (layout.sharding != "none" && dice.one_in(2)) layout.shard_group = dice.divisor_of(layout.dp);
  draw.recompute = dice.word({"none", "selective", "full", "attention", "norms", "activations", "latent_up", "mlp",
                              "experts", "shared_experts"});
  draw.micro_batch = dice.from(1, 3);
  const int micro_batches = layout.pipeline == "dualpipe" ? 2 * (layout.pp + dice.from(0, 1))
                                                          : dice.from(1, 3) * (layout.vpp > 1 ? layout.pp : 1);
  draw.batch = layout.dp * draw.micro_batch * micro_batches;
  draw.rewrites.gradient_buckets = dice.among({0, 0, 1, 128});
  draw.rewrites.weight_gradients = dice.one_in(2);
  draw.rewrites.prefetch = dice.one_in(2);
  const std::string format = dice.word({"bf16", "fp16", "fp32", "fp8"});
  draw.formats = {format, format == "fp8" ? "bf16" : format, {format}, {format}};
}

// A rule that names no module of its layers is refused.
std::string a_module_of(const Layer& layer) {
  if (layer.mixer == "none") return layer.feed_forward == "experts" ? "experts" : "down";
  return layer.mixer == "linear" || layer.mixer == "mamba" ? "scan_out" : "o";
}

void draw_formats(Dice& dice, Draw& draw) {
  const std::vector<Formats> formats{
      {},
      {"fp32", "fp32", {"fp32"}, {"fp32"}},
      {"fp8", "bf16", {"fp8"}, {"fp8"}},
      {"int8", "bf16", {"int8"}, {"int8"}},
      {"int4", "bf16", {"int4", "bf16"}, {"int4", "bf16"}},
      {"{kv_cache: fp8}", "bf16", {}, {}, "fp8"},
      {"{weights: fp4, activations: fp4, kv_cache: fp8}", "bf16", {"fp4"}, {"fp4"}, "fp8"},
      {"{weights: fp4, activations: fp4, experts_only: true}", "bf16", {}, {"fp4"}}};
  Formats& chosen = draw.formats = formats[dice.from(0, draw.model.has("experts") ? 7 : 6)];
  const std::vector<Format> others{chosen.wide(), {"fp8"}, {"fp4"}, {"int4", chosen.base}};
  chosen.except.resize(dice.among({0, 0, 1, 2}));
  for (FormatRule& rule : chosen.except) {
    rule.format = others[dice.from(0, 3)];
    if (dice.one_in(2)) rule.layer = dice.from(0, 2) % static_cast<int>(draw.model.layers.size());
    for (int count = dice.from(rule.layer ? 0 : 1, 4); count > 0; --count)
      rule.modules.push_back(dice.word({"attention", "mlp",         "shared_experts", "q",      "k",      "v",
                                        "o",         "q_down",      "kv_down",        "kv_up",  "o_down", "indexer",
                                        "scan_in",   "scan_out",    "gate",           "up",     "down",   "shared_gate",
                                        "shared_up", "shared_down", "expert_latent",  "experts"}));
    if (!rule.modules.empty()) rule.modules.push_back(a_module_of(draw.model.layers[rule.layer.value_or(0)]));
    if (!rule.layer && dice.one_in(3)) rule.modules.emplace_back("head");
  }
}

// Most batches divide evenly into all their parts, as the closed forms are then exact.
void draw_inference(Dice& dice, Draw& draw) {
  const Layout& layout = draw.layout;
  const int parts = draw.rewrites.split_batch = dice.among({1, 1, 2, 3});
  const int at_once = parts * layout.tp * dice.from(1, 3);
  if (layout.pp > 1 && dice.one_in(2)) draw.micro_batch = at_once;
  draw.batch = layout.dp * at_once * (draw.micro_batch > 0 ? dice.from(1, 3) : layout.pp);
  if (dice.one_in(3)) draw.batch = dice.from(draw.decodes() && parts > 1 ? 2 * parts * layout.dp : 1, 24);
  draw.context = draw.decodes() || dice.one_in(3) ? 12 * dice.from(2, 40) + dice.among({0, 0, 5}) : 0;
  if (draw.decodes()) {
    draw.draft_depth = dice.among({0, 0, 1, 3});
    draw.draft_layers = dice.from(0, 2);
    draw.tokens = draw.draft_depth > 0 ? 1 : dice.among({1, 1, 3});
  }
  draw_formats(dice, draw);
  if (layout.ep > 1 && dice.one_in(3)) draw.layout.redundant_experts = layout.ep;
}

}  // namespace

Draw random_draw(unsigned seed) {
  Dice dice(seed);
  Draw draw{.model = random_model(dice),
            .phase = dice.word({"prefill", "decode", "train", "train"}),
            .routing = dice.word({"balanced", "balanced", "uniform", "power_law_1.2"}),
            .policy = dice.word({"serial", "roles", "roles", "heft"}),
            .estimator = dice.word({"calibrated", "ideal"}),
            .fusion = dice.word({"none", "basic", "reorder"}),
            .gradients = dice.word({"fp32", "bf16"}),
            .tokens = 288 * dice.among({1, 2, 32}) + dice.among({0, 0, 0, 1, 37}),
            .has_nodes = dice.one_in(3)};
  draw_groups(dice, draw);
  draw_stages(dice, draw);
  draw_sharing(dice, draw.model, draw.layout);
  draw.trains() ? draw_training(dice, draw) : draw_inference(dice, draw);
  if (draw.layout.tp > 1 && draw.model.layers.front().mixer != "none") {
    draw.rewrites.fused_collectives = dice.one_in(3);
    if (!draw.rewrites.fused_collectives) draw.rewrites.chunks = dice.among({1, 2, draw.decodes() ? 1 : 5});
  }
  draw.rewrites.comm_sms = dice.among({0, 0, 8});
  draw.rewrites.backend = dice.word({"", "", "nccl", "custom", "multimem", "copy_engine"});
  const Layout& layout = draw.layout;
  if (draw.trains() && (layout.pipeline == "1f1b" || layout.pipeline == "dualpipe") &&
      draw.batch > layout.dp * draw.micro_batch)
    draw.rewrites.paired_passes = dice.one_in(2);
  if (!draw.trains() && layout.tp > 1 && !layout.sequence_parallel && !draw.rewrites.fused_collectives)
    draw.rewrites.fused_norms = dice.one_in(2);
  if (dice.one_in(2)) draw_order(dice, draw.layout);
  return draw;
}

}  // namespace streamsim::testing::laws
