// The generator. It keeps to the rules of a layout, so that few of its draws are refused.
#include "laws/draw.h"

#include <algorithm>
#include <random>

namespace streamsim::testing::laws {
namespace {

// The standard fixes the engine's numbers and not those of its distributions.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int from(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  bool one_in(int count) { return from(1, count) == 1; }
  int among(const std::vector<int>& counts) { return counts[engine_() % counts.size()]; }
  std::string word(const std::vector<std::string>& words) { return words[engine_() % words.size()]; }

  int divisor_of(int count, const auto& suits) {
    std::vector<int> divisors;
    for (int each = 1; each <= count; ++each)
      if (count % each == 0 && suits(each)) divisors.push_back(each);
    return among(divisors);
  }
  int divisor_of(int count) {
    return divisor_of(count, [](int) { return true; });
  }

 private:
  std::mt19937 engine_;
};

std::vector<LayerKinds> random_layers(Dice& dice) {
  std::vector<LayerKinds> kinds(dice.from(1, 3));
  for (LayerKinds& kind : kinds) {
    kind.mixer = dice.word({"full", "full", "sliding", "chunked", "latent", "latent", "linear", "mamba", "none"});
    kind.feed_forward = dice.word({"dense", "experts", "experts", kind.mixer == "none" ? "dense" : "none"});
  }
  std::vector<LayerKinds> layers(dice.from(2, 5));
  for (std::size_t layer = 0; layer < layers.size(); ++layer) layers[layer] = kinds[layer % kinds.size()];
  return layers;
}

// A stage has a divisor of 576 ranks, so every group of them divides the widths that it shards.
Model random_model(Dice& dice) {
  Model model{.layers = random_layers(dice),
              .hidden = dice.among({256, 384, 4096}),
              .heads = dice.among({8, 16, 48}),
              .kv_heads = dice.among({1, 2, 4, 8}),
              .head_dim = dice.among({32, 128}),
              .ffn = 576 * dice.among({1, 2, 20}),
              .vocab = 576 * dice.from(1, 3),
              .window = dice.among({24, 60, 100'000}),
              .chunk = dice.among({20, 64, 100'000}),
              .max_positions = 20'000};
  for (bool* flag :
       {&model.gated_mlp, &model.tied_embeddings, &model.qk_norm, &model.qkv_bias, &model.out_bias, &model.mlp_bias,
        &model.layer_norm, &model.post_norms, &model.learned_positions, &model.attention_sinks, &model.output_gate})
    *flag = dice.one_in(2);
  const bool has_indexer = dice.one_in(2);
  model.latent = {has_indexer || dice.one_in(2) ? 96 : 0, 64, 48, 16, 40, has_indexer ? 4 : 0, 32,
                  dice.among({12, 12, 100'000})};
  model.linear = {4, dice.among({4, 8}), 16, 24, dice.from(2, 4)};
  model.mamba = {8, 16, 24, dice.among({1, 2, 8}), dice.from(2, 4)};
  const int groups = dice.among({1, 1, 4});
  model.experts = {dice.among({8, 24, 48}),
                   dice.from(1, 4),
                   576 * dice.among({1, 8}),
                   576 * dice.from(0, 2),
                   groups,
                   std::min(groups, 2),
                   false,
                   dice.one_in(2)};
  model.experts.shared_gate = model.experts.shared_ffn > 0 && dice.one_in(2);
  return model;
}

void draw_groups(Dice& dice, Draw& draw) {
  const Model& model = draw.model;
  Layout& layout = draw.layout;
  layout.tp = layout.moe_tp = layout.mlp_tp = layout.lm_head_tp = dice.among({1, 2, 4});
  layout.dp = layout.shard_group = dice.from(1, 4);
  layout.sequence_parallel = layout.tp > 1 && dice.one_in(2);
  layout.cp_exchange = dice.word({"ring", "all_to_all"});
  const bool deals_heads = !draw.decodes() && (model.has("sliding") || model.has("chunked") ||
                                               (model.has("full") && layout.cp_exchange == "all_to_all"));
  if (const int cp = dice.from(1, 4);
      !model.has("linear") && !model.has("mamba") && (!deals_heads || model.heads / layout.tp % cp == 0))
    layout.cp = cp;
  draw.fused_attention = layout.cp > 1 || !dice.one_in(4);

  const auto nests = [&](int ranks) { return ranks % layout.tp == 0 || layout.tp % ranks == 0; };
  if (!draw.trains() && dice.one_in(2)) layout.mlp_tp = dice.divisor_of(layout.stage_ranks(), nests);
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

void draw_training(Dice& dice, Draw& draw) {
  Layout& layout = draw.layout;
  layout.sharding = dice.word({"none", "zero1", "zero2", "fsdp"});
  if (layout.sharding != "none" && dice.one_in(2)) layout.shard_group = dice.divisor_of(layout.dp);
  draw.recompute = dice.word({"none", "selective", "full"});
  draw.micro_batch = dice.from(1, 3);
  const int micro_batches = layout.pipeline == "dualpipe" ? 2 * (layout.pp + dice.from(0, 1))
                                                          : dice.from(1, 3) * (layout.vpp > 1 ? layout.pp : 1);
  draw.batch = layout.dp * draw.micro_batch * micro_batches;
  draw.rewrites.gradient_buckets = dice.among({0, 0, 1, 128});
  draw.rewrites.weight_gradients = dice.one_in(2);
  draw.rewrites.prefetch = dice.one_in(2);
  const std::string format = dice.word({"bf16", "fp16", "fp32", "fp8"});
  const std::string base = format == "fp8" ? "bf16" : format;
  draw.formats = {format, base, format, format, base};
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
  const std::vector<Formats> formats{{},
                                     {"fp32", "fp32", "fp32", "fp32", "fp32"},
                                     {"fp8", "bf16", "fp8", "fp8", "bf16"},
                                     {"int8", "bf16", "int8", "int8", "bf16"},
                                     {"int4"},
                                     {"{kv_cache: fp8}", "bf16", "bf16", "bf16", "fp8"},
                                     {"{weights: fp4, activations: fp4, kv_cache: fp8}", "bf16", "fp4", "fp4", "fp8"},
                                     {"{weights: fp4, activations: fp4, experts_only: true}", "bf16", "bf16", "fp4"}};
  draw.formats = formats[dice.from(0, draw.model.has("experts") ? 7 : 6)];
}

}  // namespace

bool Model::has(const std::string& kind) const {
  return std::ranges::any_of(
      layers, [&](const LayerKinds& layer) { return layer.mixer == kind || layer.feed_forward == kind; });
}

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
  return draw;
}

}  // namespace streamsim::testing::laws
