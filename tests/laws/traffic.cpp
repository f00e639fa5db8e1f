// The bytes of each collective. Every member of a group counts the group's whole message, as nccl-tests does.
#include <algorithm>
#include <numeric>

#include "laws/closed_form.h"

namespace streamsim::testing::laws {
namespace {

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
    if (sweep_.drafted == 0) embedding(), sends();
    for (const Layer& layer : sweep_.layers) {
      layer_ = &layer;
      runs_again_ = draw_.reruns_mixer(layer);
      if (layer.mixer != "none") mixer();
      runs_again_ = draw_.reruns_feed_forward(layer);
      if (layer.feed_forward == "dense") mlp();
      if (layer.feed_forward == "experts") experts();
    }
    layer_ = nullptr;
    runs_again_ = false;
    head();
  }

 private:
  void forward(const std::string& name, const Range& bytes) {
    bytes_[name] += bytes;
    if (runs_again_) bytes_["again." + name] += bytes;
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

  void reduce_output(const std::string& name, int ranks) { reduce_output(name, ranks, stream_); }
  void reduce_output(const std::string& name, int ranks, const Range& elements) {
    if (ranks > 1 && (layout_.sequence_parallel || ranks > layout_.tp))
      both_ways(name + "_reduce", elements * ranks, base_, size_of(draw_.formats.linear.activations));
    else if (ranks > 1)
      forward(name + "_reduce", elements * (ranks * base_));
    if (!layout_.sequence_parallel && ranks != layout_.tp && layout_.tp > 1)
      both_ways(name + "_regather", elements * layout_.tp, base_);
  }

  Range slices() const { return sweep_.rows * (model_.slice_width * static_cast<double>(model_.layers.size())); }

  void embedding() {
    reduce_output("embedding", layout_.tp);
    if (model_.slice_width > 0) reduce_output("slices", layout_.tp, slices());
  }

  // Later stages need their slices of a second embedding too, which the simulator does not send.
  void sends() {
    const int count = (layout_.pp * layout_.vpp - 1) * (draw_.trains() ? 2 : 1);
    Range sent = stream_ * model_.residual_streams;
    sent.most += slices().most;
    if (count > 0) bytes_["send"] += sent * (count * base_);
  }

  // Rows travel narrow where all the products that read them want one format.
  double size_for(const std::vector<std::string>& modules) const {
    std::set<std::string> wanted;
    for (const std::string& module : modules) wanted.insert(draw_.formats.of(module, layer_->index).activations);
    return wanted.size() == 1 ? size_of(*wanted.begin()) : base_;
  }

  std::vector<std::string> with_the_mlps_first(std::vector<std::string> modules) const {
    if (model_.gated_mlp) modules.emplace_back("gate");
    modules.emplace_back("up");
    return modules;
  }

  void gather_for_the_mixer() {
    // These two narrow their input after the gather, and keep that copy for the backward pass. A compressor does not.
    if (layer_->mixer == "latent" || layer_->mixer == "compressed")
      return gather_input("attn", layout_.tp, base_,
                          draw_.formats.linear.activations == draw_.formats.base ||
                              (layer_->mixer == "compressed" && layer_->ratio > 0));
    std::vector<std::string> modules{layer_->is_grouped_query() ? "q" : "scan_in"};
    if (layer_->is_grouped_query() && !layer_->shares_cache) {
      modules.emplace_back("k");
      if (!layer_->keys_as_values) modules.emplace_back("v");
    }
    if (layer_->parallel_mlp == "shared_norm") modules = with_the_mlps_first(modules);
    gather_input("attn", layout_.tp, layer_->parallel_mlp == "own_norm" ? base_ : size_for(modules));
  }

  void mixer() {
    gather_for_the_mixer();
    if (layer_->parallel_mlp == "none") reduce_output("attn", layout_.tp);
    if (layout_.cp > 1) layer_->mixer == "latent" ? share_latents() : share_keys();
    if (!layer_->is_grouped_query() || model_.qk_norm_kind != "across_heads" || layout_.tp == 1) return;
    // A norm sums over its row in each direction: the squares forward, and the gradient times the row backward.
    const Range sums = sweep_.rows * (layout_.tp * (layer_->shares_cache ? 1 : 2) * size_of("fp32"));
    forward("qk_norm_reduce", sums);
    if (draw_.trains()) bytes_["qk_norm_reduce_grad"] += sums;
  }

  void mlp() {
    if (layer_->parallel_mlp == "none") gather_input("mlp", layout_.mlp_tp, size_for(with_the_mlps_first({})));
    reduce_output("mlp", layout_.mlp_tp);
  }

  // The rows of the sequences so far, which travel again for each stretch.
  Range history(bool pads) const {
    const double tokens = sweep_.cached + sweep_.tokens;
    return Range{tokens, sweep_.stretches * (tokens + (pads ? 2 * layout_.cp : 0))} * sweep_.sequences;
  }

  void share_keys() {
    const Layer& it = *layer_;
    const Range results = sweep_.rows * (it.heads * it.v_head_dim);
    if (draw_.decodes()) return forward("attention_merge", results * base_);
    if (it.mixer == "full" && layout_.cp_exchange == "ring") {
      const double width = std::max(it.kv_heads, layout_.tp) * (it.head_dim + it.v_head_dim);
      const Range passed = history(!sweep_.divides) * ((layout_.cp - 1) * width * size_of(draw_.formats.cache));
      forward("kv_send", passed);
      if (draw_.trains()) bytes_["kv_send_grad"] += passed * 2;
      return;
    }
    // Every rank needs a whole number of KV heads.
    const int ranks = layout_.tp * layout_.cp;
    const int dealt = (it.kv_heads + ranks - 1) / ranks * ranks;
    both_ways("q_exchange", sweep_.rows * (it.heads * it.head_dim), base_);
    both_ways("k_exchange", sweep_.rows * (dealt * it.head_dim), base_);
    both_ways("v_exchange", sweep_.rows * (dealt * it.v_head_dim), base_);
    both_ways("attention_exchange", results, base_);
  }

  void share_latents() {
    const auto& it = model_.latent;
    const Formats& formats = draw_.formats;
    if (draw_.decodes()) return forward("attention_merge", sweep_.rows * (layer_->heads * it.kv_rank * base_));
    const Range rows = history(false) * (layout_.tp * layout_.cp);
    both_ways("latent_gather", rows * (it.kv_rank + it.rope_dim), size_of(formats.cache));
    if (it.index_heads > 0 && !layer_->shares_index)
      forward("index_gather", rows * (it.index_dim * size_of(draw_.trains() ? formats.base : formats.of_the_index())));
  }

  // To how many of the ranks of ep a token goes. For an even choice it is one less the chance of missing each.
  Range ranks_reached() const {
    const auto& it = model_.experts;
    if (draw_.routing != "balanced") return {1, static_cast<double>(layout_.ep)};
    if (it.groups > 1 || layout_.redundant_experts > 0) return {1, static_cast<double>(std::min(layout_.ep, it.top_k))};
    const int elsewhere = it.count - it.count / layout_.ep;
    double missed = 1;
    for (int choice = 0; choice < it.top_k; ++choice)
      missed *= std::max(0.0, static_cast<double>(elsewhere - choice) / (it.count - choice));
    return {layout_.ep * (1 - missed)};
  }

  void experts() {
    const int ranks = layout_.ep * layout_.moe_tp;
    if (!dispatches(layout_)) {
      if (model_.experts.own_norms) reduce_output("shared", ranks);
      return gather_input("moe", ranks, base_), reduce_output("moe", ranks);
    }
    const double narrow = draw_.trains() ? base_ : size_for({"experts"});
    const int width = model_.experts.latent > 0 ? model_.experts.latent : model_.hidden;
    Range copies = sweep_.rows * width * ranks_reached();
    // A token goes to another node once. Each rank's message is a whole number of bytes.
    const Range sent{draw_.has_nodes ? sweep_.rows.least * width : copies.least,
                     copies.most + sweep_.passes * layout_.stage_ranks() / narrow};
    both_ways("dispatch", sent, narrow);
    both_ways("combine", sent, base_);
    reduce_output("moe", 1);
    if (layout_.moe_tp == 1) return;
    copies.most += sweep_.passes * layout_.stage_ranks() * width;  // each rank's rows are a whole number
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
  const Layer* layer_ = nullptr;
  bool runs_again_ = false;  // this part of it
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
