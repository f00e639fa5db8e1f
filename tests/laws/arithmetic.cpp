// Weights and FLOPs. Each line gives a whole matrix, and how many ranks share it out; the rest hold copies.
#include <algorithm>
#include <cmath>

#include "laws/closed_form.h"

namespace streamsim::testing::laws {
namespace {

constexpr int whole = 1;

class ArithmeticCount {
 public:
  ArithmeticCount(const Draw& draw, const Sweep& sweep, Arithmetic& sums)
      : draw_(draw), model_(draw.model), layout_(draw.layout), sweep_(sweep), sums_(sums), hidden_(model_.hidden) {}

  void count() {
    sweep_.drafted > 0 ? draft_entry() : embedding();
    in_layers_ = true;
    for (const auto& [mixer, feed_forward] : sweep_.layers) {
      if (mixer == "full" || mixer == "sliding" || mixer == "chunked") grouped_query(mixer);
      if (mixer == "latent") latent();
      if (mixer == "linear") linear();
      if (mixer == "mamba") mamba();
      if (feed_forward == "dense") mlp("", model_.ffn, layout_.mlp_tp);
      if (feed_forward == "experts") experts();
      for (const std::string& half : {mixer, feed_forward})
        if (half != "none") norm(hidden_ * (model_.post_norms ? 2 : 1));
    }
    in_layers_ = false;
    work("lm_head", sweep_.head_rows * (2 * hidden_ * model_.vocab));
  }

 private:
  // DualPipe holds every stage twice. A replica with no sequence holds nothing.
  double held(double parameters, double shards) const {
    const double ranks = layout_.tp * layout_.cp * std::min<double>(layout_.dp, sweep_.sequences);
    return sweep_.drafted > 1 ? 0 : parameters * ranks / shards * (layout_.pipeline == "dualpipe" ? 2 : 1);
  }
  void hold(double parameters, double shards) { sums_.dense_weights += held(parameters, shards); }
  void norm(double length) { hold(length * (model_.layer_norm ? 2 : 1), whole); }

  void forward(const std::string& name, const Range& flops) {
    sums_.flops[name] += flops;
    if (in_layers_ && draw_.recompute == "full") sums_.flops["again." + name] += flops;
  }

  // With the two products of its backward pass. An indexer is not trained.
  void work(const std::string& name, const Range& flops) {
    forward(name, flops);
    if (!draw_.trains() || name.starts_with("index")) return;
    sums_.flops[name + "_grad"] += flops;
    sums_.flops[name + "_wgrad"] += flops;
  }

  void core(const std::string& name, const Range& flops, double backward) {
    forward(name, flops);
    if (draw_.trains()) sums_.flops[name + "_grad"] += flops * backward;
    if (draw_.recompute == "selective" && name != "scan") sums_.flops[name + "_again"] += flops;
  }

  // A matrix that `ranks` ranks apply to the same rows.
  void product(const std::string& name, double weights, double shards, double ranks) {
    hold(weights, shards);
    work(name, sweep_.rows * (2 * weights * ranks / shards));
  }
  void projection(const std::string& name, double weights, double shards) {
    product(name, weights, shards, layout_.tp);
  }

  // Of a query and a key that it sees, in one sequence.
  static double pairs(double cached, double tokens, const auto& seen_from) {
    double sum = 0;
    for (int token = 1; token <= tokens; ++token) sum += seen_from(cached + token);
    return sum;
  }

  // In decode each rank of cp attends to the new tokens. In prefill its stretch of each sequence may be padded.
  Range attended(const auto& seen_from, bool pads) const {
    const double exact = pairs(sweep_.cached, sweep_.tokens, seen_from);
    const double padding = 2 * layout_.cp * sweep_.stretches;
    const double most = layout_.cp == 1           ? exact
                        : draw_.decodes()         ? exact + layout_.cp * sweep_.tokens * (sweep_.tokens + 1)
                        : pads && !sweep_.divides ? pairs(sweep_.cached + padding, sweep_.tokens + padding, seen_from)
                                                  : exact;
    return Range{exact, most} * sweep_.sequences;
  }

  void embedding() {
    hold(hidden_ * model_.vocab, layout_.tp);
    if (model_.learned_positions) hold(hidden_ * model_.max_positions, whole);
    norm(hidden_);
    const bool has_both_ends = layout_.pp == 1 || layout_.pipeline == "dualpipe";
    if (!model_.tied_embeddings || !has_both_ends || layout_.lm_head_tp != layout_.tp)
      hold(hidden_ * model_.vocab, layout_.lm_head_tp);
  }

  void draft_entry() {
    norm(2 * hidden_);
    product("join_down", 2 * hidden_ * hidden_, whole, layout_.sequence_parallel ? 1 : layout_.tp);
  }

  void grouped_query(const std::string& mixer) {
    const double width = model_.heads * model_.head_dim;
    const double queries = width * (model_.output_gate ? 2 : 1);
    const double keys_and_values = 2.0 * model_.kv_heads * model_.head_dim;
    const int kv_shards = std::min(layout_.tp, model_.kv_heads);
    projection("qkv", hidden_ * queries, layout_.tp);
    projection("qkv", hidden_ * keys_and_values, kv_shards);
    projection("attn_out", width * hidden_, layout_.tp);
    if (model_.qkv_bias) hold(queries, layout_.tp), hold(keys_and_values, kv_shards);
    if (model_.out_bias) hold(hidden_, whole);
    if (model_.qk_norm) norm(2 * model_.head_dim);
    if (model_.attention_sinks) hold(model_.heads, layout_.tp);

    const auto seen_from = [&, window = mixer == "sliding", chunks = mixer == "chunked"](double position) {
      return window ? std::min<double>(position, model_.window)
                    : (chunks ? std::fmod(position - 1, model_.chunk) + 1 : position);
    };
    const Range causal = attended(seen_from, mixer == "full" && layout_.cp_exchange == "ring");
    const double square = sweep_.sequences * sweep_.tokens * (sweep_.cached + sweep_.tokens);
    if (draw_.fused_attention) return core("attention", causal * (4 * width), 2.5);
    for (const char* name : {"attention_scores", "attention_values"})
      core(name, Range{sweep_.stretches > 1 ? causal.least : square, square} * (2 * width), 2);
    // Where the output projection keeps a narrow copy of its input, nothing needs the second product again.
    if (draw_.formats.linear != draw_.formats.base && !model_.output_gate) sums_.flops.erase("attention_values_again");
  }

  void latent() {
    const auto& [q_rank, kv_rank, nope, rope, v_dim, index_heads, index_dim, index_top_k] = model_.latent;
    const double heads = model_.heads;
    projection("latent_down", hidden_ * (q_rank + kv_rank + rope), whole);
    projection("q_up", (q_rank > 0 ? q_rank : hidden_) * heads * (nope + rope), layout_.tp);
    projection("attn_out", heads * v_dim * hidden_, layout_.tp);
    norm(q_rank + kv_rank);
    const auto all = [](double position) { return position; };
    if (index_heads > 0) {
      projection("index_q", q_rank * index_heads * index_dim, whole);
      projection("index_k", hidden_ * index_dim, whole);
      projection("index_weights", hidden_ * index_heads, whole);
      hold(2 * index_dim, whole);
      work("indexer", attended(all, false) * (2.0 * index_heads * index_dim * layout_.tp));
    }
    const double history = sweep_.cached + sweep_.tokens;
    const double picked = index_heads > 0 ? std::min<double>(index_top_k, history) : history;
    Range seen = attended([&](double position) { return std::min(position, picked); }, false);
    // Of the ranks of cp, the one whose queries all have enough keys to pick from stands for all.
    if (picked < history && layout_.cp > 1 && !draw_.decodes()) seen.most = sweep_.rows.most * picked;
    if (picked < history || draw_.decodes()) {
      projection("q_absorb", heads * nope * kv_rank, layout_.tp);
      projection("v_up", heads * kv_rank * v_dim, layout_.tp);
      return core("attention", seen * (2 * heads * (2 * kv_rank + rope)), 2.5);
    }
    // Each rank of cp expands the whole history, for each stretch.
    const double expansion = kv_rank * heads * (nope + v_dim);
    const Range expanding = Range{1, sweep_.stretches} * (2 * expansion * sweep_.sequences * history * layout_.cp);
    hold(expansion, layout_.tp);
    work("kv_up", expanding);
    if (draw_.recompute == "selective") sums_.flops["kv_up_again"] += expanding;
    core("attention", seen * (2 * heads * (nope + rope + v_dim)), 2.5);
  }

  // Only in chunks of 64 tokens is a scan matrix arithmetic.
  void scan(double heads, double key_dim, double value_dim, double state_products) {
    projection("scan_out", heads * value_dim * hidden_, layout_.tp);
    if (draw_.decodes()) return;
    core("scan", sweep_.rows * (heads * (2 * state_products * key_dim * value_dim + 4 * 64 * (key_dim + value_dim))),
         2);
  }

  void linear() {
    const auto& [key_heads, heads, key_dim, value_dim, taps] = model_.linear;
    const double convolved = 2 * key_heads * key_dim + heads * value_dim;
    projection("scan_in", hidden_ * (convolved + heads * value_dim + 2 * heads), layout_.tp);
    hold(taps * convolved + 2 * heads, layout_.tp);
    hold(value_dim, whole);
    scan(heads, key_dim, value_dim, 3);
  }

  void mamba() {
    const auto& [heads, head_dim, state, groups, taps] = model_.mamba;
    const double inner = heads * head_dim;
    const int group_shards = std::min(layout_.tp, groups);
    projection("scan_in", hidden_ * (2 * inner + heads), layout_.tp);
    projection("scan_in", hidden_ * 2 * groups * state, group_shards);
    hold((taps + 1) * inner + 3 * heads + inner, layout_.tp);
    hold((taps + 1) * 2 * groups * state, group_shards);
    scan(heads, state, head_dim, 2);
  }

  void mlp(const std::string& prefix, double width, int ranks) {
    const double up = width * (model_.gated_mlp ? 2 : 1);
    product(prefix + (model_.gated_mlp ? "gate_up" : "up"), hidden_ * up, ranks, ranks);
    product(prefix + "down", width * hidden_, ranks, ranks);
    if (model_.mlp_bias) hold(up, ranks), hold(hidden_, whole);
  }

  void experts() {
    const auto& it = model_.experts;
    const int ranks = layout_.ep * layout_.moe_tp;
    const int with_the_same_rows = dispatches(layout_) ? 1 : ranks;
    product("router", hidden_ * it.count, whole, with_the_same_rows);
    if (it.shared_ffn > 0) mlp("shared_", it.shared_ffn, with_the_same_rows);
    if (it.shared_gate) product("shared_gate", hidden_, whole, with_the_same_rows);

    const double up = it.ffn * (model_.gated_mlp ? 2 : 1);
    const double each = hidden_ * (up + it.ffn);
    sums_.expert_weights += held(it.count * each, ranks);
    if (it.bias) {
      hold(it.count, whole);
      sums_.expert_weights += held(it.count * up, ranks) + held(it.count * hidden_, layout_.ep);
    }
    Range routed = sweep_.routed_rows * it.top_k;
    sums_.routed += routed;
    // The busiest rank stands for all. At best it has one row more than the others, and at worst it has them all.
    routed.most += sweep_.passes * layout_.stage_ranks() / ranks * (layout_.ep - 1);
    if (draw_.routing != "balanced") routed.most *= layout_.ep;
    work("experts", routed * (2 * each));
  }

  const Draw& draw_;
  const Model& model_;
  const Layout& layout_;
  const Sweep& sweep_;
  Arithmetic& sums_;
  double hidden_;
  bool in_layers_ = false;
};

Draw on_one_device(Draw draw) {
  draw.layout = {};
  draw.rewrites = {};
  draw.recompute = "none";
  return draw;
}

// Training counts the forward pass three times, but the indexer once.
std::map<std::string, double> model_work(const Draw& draw) {
  std::map<std::string, double> work;
  for (const auto& [name, flops] : arithmetic_of(on_one_device(draw)).flops)
    if (!name.ends_with("grad")) work[name] = flops.least * (draw.trains() && !name.starts_with("index") ? 3 : 1);
  return work;
}

}  // namespace

Arithmetic arithmetic_of(const Draw& draw) {
  Arithmetic sums;
  for (const Sweep& sweep : sweeps_of(draw)) ArithmeticCount(draw, sweep, sums).count();
  return sums;
}

double parameters_of(const Draw& draw) {
  Draw alone = on_one_device(draw);
  alone.draft_depth = 0;
  const Arithmetic sums = arithmetic_of(alone);
  return sums.dense_weights + sums.expert_weights;
}

double model_flops_of(const Draw& draw) {
  double sum = 0;
  for (const auto& [name, flops] : model_work(draw)) sum += flops;
  return sum;
}

// At the peak of the linear layers' format, or at its own for work in a faster one.
double seconds_at_the_peak(const Draw& draw) {
  const Formats& formats = draw.formats;
  const auto seconds = [&](double flops, const std::string& format) {
    return flops / std::max(peak_of(format), peak_of(formats.linear));
  };
  Draw grouped = draw;  // whose decode kernel multiplies in 16 bits, whatever the cache
  for (LayerKinds& layer : grouped.model.layers) layer.mixer = layer.mixer == "latent" ? "none" : layer.mixer;
  const double in_16_bits = draw.decodes() ? model_work(grouped)["attention"] : 0;
  double sum = seconds(in_16_bits, formats.base);
  for (const auto& [name, flops] : model_work(draw)) {
    if (name == "attention")
      sum += seconds(flops - in_16_bits, formats.cache);
    else if (name == "indexer")
      sum += seconds(flops, formats.experts == formats.base ? formats.cache
                            : formats.experts == "fp4"      ? "fp8"
                                                            : formats.experts);
    else
      sum += seconds(flops, name == "experts" ? formats.experts : formats.base);
  }
  return sum;
}

}  // namespace streamsim::testing::laws
