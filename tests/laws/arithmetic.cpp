// The weights and FLOPs of a model, around its mixers.
#include "laws/tally.h"

namespace streamsim::testing::laws {
namespace {

class ArithmeticCount : Tally {
 public:
  explicit ArithmeticCount(const Tally& tally) : Tally(tally) {}

  void count() {
    sweep.drafted > 0 ? draft_entry() : embedding();
    for (const Layer& each : sweep.layers) {
      layer = &each;
      runs_again = draw.reruns_mixer(each);
      if (each.mixer != "none") half("attn");
      count_mixer(*this);
      runs_again = draw.reruns_feed_forward(each);
      if (each.parallel_mlp == "own_norm") norm(hidden);
      if (each.feed_forward == "dense" && each.parallel_mlp == "none") half("mlp");
      if (each.feed_forward == "dense") mlp("", each.ffn, layout.mlp_tp);
      if (each.feed_forward == "experts") half("moe"), experts();
      runs_again = draw.recompute == "full";
      if (model.slice_width > 0) slice();
    }
    layer = nullptr;
    runs_again = false;
    head();
  }

 private:
  void embedding() const {
    hold(hidden * model.vocab, layout.tp);
    sums.weight_bytes += held(model.vision_parameters, layout.tp) * size_of(draw.formats.base);
    if (model.learned_positions) hold(hidden * model.max_positions, whole);
    if (model.slice_width == 0) return;
    const double slices = model.slice_width * static_cast<double>(model.layers.size());
    hold(slices * model.vocab, layout.tp);
    on_the_residual("slices_up", hidden * slices, wide());
    norm(model.slice_width);
  }

  void draft_entry() const {
    norm(2 * hidden);
    on_the_residual("join_down", 2 * hidden * hidden, draw.formats.linear);
  }

  // A drafted token goes through the model's own head.
  void head() const {
    const double streams = model.residual_streams;
    const Format format = model.tied_embeddings ? wide() : draw.formats.of("head", 0);
    const double copies = layout.sequence_parallel ? 1 : layout.tp;
    if (streams > 1) work("final_weigh", sweep.rows * (2 * streams * hidden * streams * copies), wide());
    work("lm_head", sweep.head_rows * (2 * hidden * model.vocab), format);
    if (sweep.drafted > 0) return;
    if (streams > 1) hold((streams * hidden + 1) * streams + 1, whole);
    norm(hidden);
    const bool has_both_ends = layout.pp == 1 || layout.pipeline == "dualpipe";
    if (!model.tied_embeddings || !has_both_ends || layout.lm_head_tp != layout.tp)
      hold(hidden * model.vocab, layout.lm_head_tp, format);
  }

  // What lies around each half of a layer. A hyper-connection weighs each stream in, out, and into each other.
  void half(const std::string& name) const {
    norm(hidden * (model.post_norms && !model.post_norms_only ? 2 : 1));
    const double streams = model.residual_streams;
    if (streams == 1) return;
    on_the_residual(name + "_weigh", streams * hidden * streams * (2 + streams), wide());
    hold(streams * (2 + streams) + 3, whole);
  }

  void slice() const {
    for (const char* name : {"slice_gate", "slice_up"}) on_the_residual(name, hidden * model.slice_width, wide());
    norm(hidden);
  }

  void mlp(const std::string& prefix, double width, int ranks) const {
    const std::string first = prefix + (model.gated_mlp ? "gate_up" : "up");
    if (model.gated_mlp) product(first, hidden * width, ranks, ranks, format(prefix + "gate"));
    product(first, hidden * width, ranks, ranks, format(prefix + "up"));
    if (prefix == "shared_" && draw.recompute == "shared_experts") sums.flops[first + "_again"] = sums.flops[first];
    product(prefix + "down", width * hidden, ranks, ranks, format(prefix + "down"));
    if (model.mlp_bias) hold(width * (model.gated_mlp ? 2 : 1), ranks), hold(hidden, whole);
  }

  void experts() const {
    const auto& it = model.experts;
    const int with_the_same_rows = dispatches(layout) ? 1 : layout.ep * layout.moe_tp;
    product("router", hidden * it.count, whole, with_the_same_rows, wide());
    if (it.bias) hold(it.count, whole);
    if (it.shared_ffn > 0) mlp("shared_", it.shared_ffn, with_the_same_rows);
    if (it.shared_gate) product("shared_gate", hidden, whole, with_the_same_rows, wide());
    // One norm before the router and one before the shared experts, one after each branch, and a scale for each expert.
    if (it.own_norms) norm(4 * hidden), hold(it.count, whole);
    if (it.latent == 0) return routed_experts(hidden);
    for (const char* name : {"latent_in", "latent_out"})
      product(name, hidden * it.latent, whole, with_the_same_rows, format("expert_latent"));
    if (model.mlp_bias) hold(it.latent + hidden, whole);
    routed_experts(it.latent);
  }

  void routed_experts(double width) const {
    const auto& it = model.experts;
    const int ranks = layout.ep * layout.moe_tp;
    const double up = layer->expert_ffn * (model.gated_mlp ? 2 : 1);
    const double each = width * (up + layer->expert_ffn);
    const int held = it.count + layout.redundant_experts;
    hold(held * each, ranks, format("experts"), true);
    if (it.bias) hold(held * up, ranks, wide(), true), hold(held * width, layout.ep, wide(), true);
    Range routed = sweep.routed_rows * it.top_k;
    if (!draw.trains()) sums.routed += routed;
    // The busiest rank stands for all. At best it has one row more than the others, and at worst it has them all.
    routed.most += sweep.passes * layout.stage_ranks() / ranks * (layout.ep - 1);
    if (draw.routing != "balanced") routed.most *= layout.ep;
    if (!draw.trains()) return work("experts", routed * (2 * each), format("experts"));
    work("experts_up", routed * (2 * width * up), format("experts"));
    work("experts_down", routed * (2 * width * layer->expert_ffn), format("experts"));
  }
};

}  // namespace

Arithmetic arithmetic_of(const Draw& draw) {
  Arithmetic sums;
  for (const Sweep& sweep : sweeps_of(draw)) ArithmeticCount({draw, sweep, sums}).count();
  return sums;
}

Arithmetic on_one_device(Draw draw) {
  draw.layout = {};
  draw.rewrites = {};
  return arithmetic_of(draw);
}

double parameters_of(Draw draw) {
  draw.draft_depth = 0;
  const Arithmetic sums = on_one_device(std::move(draw));
  return sums.dense_weights + sums.expert_weights;
}

}  // namespace streamsim::testing::laws
