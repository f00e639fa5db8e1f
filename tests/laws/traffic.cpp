// The bytes of each collective. Every member of a group counts the group's whole message, as nccl-tests does.
#include <algorithm>
#include <numeric>

#include "laws/closed_form.h"

namespace streamsim::testing::laws {
namespace {

double size_of(const std::string& format) {
  return format == "fp32" ? 4 : format == "fp4" ? 0.5 : format.ends_with("8") ? 1 : 2;
}

class TrafficCount {
 public:
  TrafficCount(const Draw& draw, const Sweep& sweep, Ranges& bytes)
      : draw_(draw),
        model_(draw.model),
        layout_(draw.layout),
        sweep_(sweep),
        bytes_(bytes),
        base_(size_of(draw.formats.base)),
        stream_(sweep.rows * model_.hidden) {}

  void count() {
    const double linear = size_of(draw_.formats.linear);
    if (sweep_.drafted == 0) {
      reduce_output("embedding", layout_.tp);
      const int sends = (layout_.pp * layout_.vpp - 1) * (draw_.trains() ? 2 : 1);
      if (sends > 0) bytes_["send"] += stream_ * (sends * base_);
    }
    in_layers_ = true;
    for (const auto& [mixer, feed_forward] : sweep_.layers) {
      // Latent attention narrows its input after the gather, and keeps that copy for the backward pass.
      if (mixer == "latent") gather_input("attn", layout_.tp, base_, linear == base_);
      if (mixer != "latent" && mixer != "none") gather_input("attn", layout_.tp, linear);
      if (mixer != "none") reduce_output("attn", layout_.tp);
      if (mixer != "none" && layout_.cp > 1) mixer == "latent" ? share_latents() : share_keys(mixer);
      if (feed_forward == "dense") gather_input("mlp", layout_.mlp_tp, linear), reduce_output("mlp", layout_.mlp_tp);
      if (feed_forward == "experts") experts();
    }
    in_layers_ = false;
    head();
  }

 private:
  void forward(const std::string& name, const Range& bytes) {
    bytes_[name] += bytes;
    if (in_layers_ && draw_.recompute == "full") bytes_["again." + name] += bytes;
  }

  // The gradient goes back the same way, and is not narrow unless `least` says that it may be.
  void both_ways(const std::string& name, const Range& elements, double size, double least = 0) {
    forward(name, elements * size);
    if (draw_.trains()) bytes_[name + "_grad"] += elements * Range{least > 0 ? least : base_, base_};
  }

  void gather_input(const std::string& name, int ranks, double size, bool gathers_again = true) {
    if (ranks == 1) return;
    if (layout_.sequence_parallel || ranks > layout_.tp) both_ways(name + "_gather", stream_ * ranks, size);
    if (!draw_.trains()) return;
    if (layout_.sequence_parallel && gathers_again) bytes_[name + "_gather_again"] += stream_ * (ranks * size);
    if (!layout_.sequence_parallel && ranks <= layout_.tp) bytes_[name + "_share_grad"] += stream_ * (ranks * base_);
  }

  void reduce_output(const std::string& name, int ranks) {
    if (ranks > 1 && (layout_.sequence_parallel || ranks > layout_.tp))
      both_ways(name + "_reduce", stream_ * ranks, base_, size_of(draw_.formats.linear));
    else if (ranks > 1)
      forward(name + "_reduce", stream_ * (ranks * base_));
    if (!layout_.sequence_parallel && ranks != layout_.tp && layout_.tp > 1)
      both_ways(name + "_regather", stream_ * layout_.tp, base_);
  }

  // The rows of the sequences so far, which travel again for each stretch.
  Range history(bool pads) const {
    const double tokens = sweep_.cached + sweep_.tokens;
    return Range{tokens, sweep_.stretches * (tokens + (pads ? 2 * layout_.cp : 0))} * sweep_.sequences;
  }

  void share_keys(const std::string& mixer) {
    const Range queries = sweep_.rows * (model_.heads * model_.head_dim);
    if (draw_.decodes()) return forward("attention_merge", queries * base_);
    if (mixer == "full" && layout_.cp_exchange == "ring") {
      const double width = 2.0 * std::max(model_.kv_heads, layout_.tp) * model_.head_dim;
      const Range passed = history(!sweep_.divides) * ((layout_.cp - 1) * width * size_of(draw_.formats.cache));
      forward("kv_send", passed);
      if (draw_.trains()) bytes_["kv_send_grad"] += passed * 2;
      return;
    }
    // Every rank needs a whole number of KV heads.
    const int ranks = layout_.tp * layout_.cp;
    const int dealt = (model_.kv_heads + ranks - 1) / ranks * ranks;
    for (const char* name : {"q_exchange", "attention_exchange"}) both_ways(name, queries, base_);
    for (const char* name : {"k_exchange", "v_exchange"})
      both_ways(name, sweep_.rows * (dealt * model_.head_dim), base_);
  }

  void share_latents() {
    const auto& it = model_.latent;
    const Formats& formats = draw_.formats;
    if (draw_.decodes()) return forward("attention_merge", sweep_.rows * (model_.heads * it.kv_rank * base_));
    const Range rows = history(false) * (layout_.tp * layout_.cp);
    both_ways("latent_gather", rows * (it.kv_rank + it.rope_dim), size_of(formats.cache));
    const bool as_the_cache = draw_.trains() || formats.experts == formats.base;
    if (it.index_heads > 0)
      forward("index_gather", rows * (it.index_dim * size_of(as_the_cache ? formats.cache : formats.experts)));
  }

  // To how many of the ranks of ep a token goes. For an even choice it is one less the chance of missing each.
  Range ranks_reached() const {
    const auto& it = model_.experts;
    if (draw_.routing != "balanced") return {1, static_cast<double>(layout_.ep)};
    if (it.groups > 1) return {1, static_cast<double>(std::min(layout_.ep, it.top_k))};
    const int elsewhere = it.count - it.count / layout_.ep;
    double missed = 1;
    for (int choice = 0; choice < it.top_k; ++choice)
      missed *= std::max(0.0, static_cast<double>(elsewhere - choice) / (it.count - choice));
    return {layout_.ep * (1 - missed)};
  }

  void experts() {
    const int ranks = layout_.ep * layout_.moe_tp;
    if (!dispatches(layout_)) return gather_input("moe", ranks, base_), reduce_output("moe", ranks);
    const double narrow = size_of(draw_.formats.experts);
    Range copies = stream_ * ranks_reached();
    // A token goes to another node once.
    const Range sent{draw_.has_nodes ? stream_.least : copies.least, copies.most};
    both_ways("dispatch", sent, narrow);
    both_ways("combine", sent, base_);
    reduce_output("moe", 1);
    if (layout_.moe_tp == 1) return;
    copies.most += sweep_.passes * layout_.stage_ranks() * model_.hidden;  // each rank's rows are a whole number
    both_ways("dispatch_gather", copies * layout_.moe_tp, narrow);
    both_ways("combine_reduce", copies * layout_.moe_tp, base_);
  }

  void head() {
    const int ranks = layout_.lm_head_tp;
    gather_input("final", layout_.tp, base_);
    if (sweep_.stretches > 1 && layout_.sequence_parallel) bytes_["final_gather"].least /= 2 * sweep_.stretches;
    if (draw_.trains()) {
      if (ranks > 1) forward("loss_reduce", sweep_.rows * (ranks * 2 * size_of("fp32")));
      return;
    }
    const Range logits = sweep_.head_rows * (model_.vocab * base_);
    if (layout_.tp > 1) forward("logits_gather", logits * layout_.tp);
    if (ranks <= layout_.tp) return;
    forward("head_gather", sweep_.head_rows * (ranks * model_.hidden * base_));
    forward("logits_return", logits);
  }

  const Draw& draw_;
  const Model& model_;
  const Layout& layout_;
  const Sweep& sweep_;
  Ranges& bytes_;
  double base_;
  Range stream_;  // the elements of the residual stream
  bool in_layers_ = false;
};

struct Replicas {
  std::string prefix;
  double weights;
  int count;
  int shards;
};

// Those of a weight that lie within a shard group share it out.
std::vector<Replicas> replicas_of(const Draw& draw) {
  const Layout& layout = draw.layout;
  const Arithmetic sums = arithmetic_of(draw);
  const auto of = [&](std::string prefix, double weights, int holders) {
    const int count = layout.stage_ranks() / holders;
    const int within = std::max(1, layout.shard_group * layout.cp * layout.tp / holders);
    return Replicas{std::move(prefix), weights, count, layout.sharding == "none" ? 1 : std::gcd(count, within)};
  };
  return {of("", sums.dense_weights, layout.tp), of("expert_", sums.expert_weights, layout.ep * layout.moe_tp)};
}

void count_replicas(const Draw& draw, Ranges& bytes) {
  const Layout& layout = draw.layout;
  const bool is_dual = layout.pipeline == "dualpipe";
  const double uses = sweeps_of(draw).front().passes / (is_dual ? 2 : 1);  // of each copy of a stage
  const double gradient = size_of(draw.formats.base == "bf16" ? draw.gradients : draw.formats.base);
  const double gathers = layout.sharding == "fsdp" ? 2 * uses : 1;
  const double scatters = layout.sharding == "zero1" ? 1 : uses;
  for (const auto& [prefix, weights, count, shards] : replicas_of(draw)) {
    if (weights == 0) continue;
    if (shards > 1) {
      bytes[prefix + "weights_gather"] += {weights * gathers * size_of(draw.formats.base)};
      bytes[prefix + "gradients_scatter"] += {weights * scatters * gradient};
    }
    if (count > shards) bytes[prefix + "gradients_reduce"] += {weights / shards * gradient};
    if (is_dual)
      bytes["gradients_reduce"] += {weights / shards * gradient};
    else if (prefix.empty() && draw.model.tied_embeddings && layout.pp > 1)
      bytes["gradients_reduce"] += {2.0 * draw.model.vocab * draw.model.hidden * count / shards * gradient};
  }
}

}  // namespace

Ranges traffic_of(const Draw& draw) {
  Ranges bytes;
  for (const Sweep& sweep : sweeps_of(draw)) TrafficCount(draw, sweep, bytes).count();
  if (draw.trains()) count_replicas(draw, bytes);
  return bytes;
}

// Adam's two moments, and a master weight unless the weight is one.
double optimizer_numbers_of(const Draw& draw) {
  double sum = 0;
  for (const Replicas& each : replicas_of(draw)) sum += each.weights / each.shards;
  return draw.trains() ? sum * (draw.formats.base == "fp32" ? 2 : 3) : 0;
}

}  // namespace streamsim::testing::laws
