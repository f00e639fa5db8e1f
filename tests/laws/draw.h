#pragma once

#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

// A random scenario with a tiny model. The members are the scenario's keys.
namespace streamsim::testing::laws {

// What may differ between the layers of a model.
struct Layer {
  std::string mixer, feed_forward;
  int index = 0;
  int heads = 0, kv_heads = 0, head_dim = 0, v_head_dim = 0, ffn = 0, expert_ffn = 0, window = 0;
  int ratio = 0;  // these two of compressed attention
  bool sparse = false;
  bool keys_as_values = false, shares_cache = false, shares_index = false;
  std::string parallel_mlp = "none";

  bool is_grouped_query() const { return mixer == "full" || mixer == "sliding" || mixer == "chunked"; }
  auto cache_shape() const { return std::tuple(kv_heads, head_dim, v_head_dim, window); }
};

struct Model {
  Layer usual;  // the widths that `per_layer` departs from
  std::vector<Layer> layers;
  int hidden = 0, vocab = 0, chunk = 0, max_positions = 0, residual_streams = 1;
  int slice_width = 0;  // of `layer_embedding`
  int vision_parameters = 0;
  bool gated_mlp = false, tied_embeddings = false, qk_norm = false, qkv_bias = false, out_bias = false;
  bool mlp_bias = false, layer_norm = false, post_norms = false, learned_positions = false;
  bool attention_sinks = false, output_gate = false, bias_free_norms = false, post_norms_only = false;
  std::string qk_norm_kind = "shared";
  struct {
    int head_dim, q_rank, out_groups, out_rank, window, index_heads, index_dim, index_top_k;
  } compressed{};
  struct {
    int q_rank, kv_rank, nope_dim, rope_dim, v_dim, index_heads, index_dim, index_top_k;
  } latent{};
  struct {
    int key_heads, value_heads, key_dim, value_dim, conv;
  } linear{};
  struct {
    int heads, head_dim, state, groups, conv;
  } mamba{};
  struct {
    int count, top_k, shared_ffn, groups, top_groups, latent;
    bool shared_gate, bias, own_norms;
  } experts{};

  bool has(const std::string& kind) const;
};

struct Layout {
  int tp = 1, cp = 1, dp = 1, pp = 1, ep = 1, moe_tp = 1, mlp_tp = 1, lm_head_tp = 1, vpp = 1, shard_group = 1;
  int redundant_experts = 0;
  bool sequence_parallel = false;
  std::string cp_exchange = "ring", pipeline = "1f1b", sharding = "none";
  std::vector<int> stage_layers;
  std::vector<std::string> order;  // empty for the usual one

  int stage_ranks() const { return tp * cp * dp; }
};

struct Format {
  std::string weights = "bf16";
  std::string activations = weights;
};

struct FormatRule {
  std::vector<std::string> modules;
  std::optional<int> layer;
  Format format;
};

struct Formats {
  std::string text = "bf16";  // without the exceptions
  std::string base = "bf16";
  Format linear, experts;
  std::string cache = base;
  std::vector<FormatRule> except;

  Format wide() const { return {base}; }
  Format of(const std::string& module, int layer) const;
  std::string of_the_index() const;  // an indexer's keys and arithmetic
};

struct Rewriting {
  int split_batch = 1, chunks = 1, comm_sms = 0, gradient_buckets = 0;
  bool fused_collectives = false, weight_gradients = false, prefetch = false, fused_norms = false,
       paired_passes = false;
  std::string backend;
};

struct Draw {
  Model model;
  Layout layout;
  Formats formats;
  Rewriting rewrites;
  std::string phase, routing, recompute = "none", policy, estimator, fusion, gradients;
  int batch = 1, tokens = 1, context = 0;
  int micro_batch = 0;  // 0 leaves it out
  int draft_depth = 0, draft_layers = 0;
  bool fused_attention = true;
  bool has_nodes = false;  // of 8 devices; else all are on one switch

  bool trains() const { return phase == "train"; }
  bool decodes() const { return phase == "decode"; }
  bool recomputes_attention() const { return recompute == "selective" || recompute == "attention"; }
  // Whether that half of the layer runs again whole. An MLP beside attention takes that with it.
  bool reruns_feed_forward(const Layer& layer) const {
    return recompute == "full" || recompute == (layer.feed_forward == "experts" ? "experts" : "mlp");
  }
  bool reruns_mixer(const Layer& layer) const {
    return recompute == "full" || (layer.parallel_mlp != "none" && reruns_feed_forward(layer));
  }
};

Draw random_draw(unsigned seed);
std::string scenario_text(const Draw& draw);

// Those that have a bearing on it, written as choices_in_the_schema() does.
std::set<std::string> choices_made(const Draw& draw);

}  // namespace streamsim::testing::laws
