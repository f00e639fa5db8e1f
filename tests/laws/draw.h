#pragma once

#include <set>
#include <string>
#include <vector>

// A random scenario with a tiny model. The members are the scenario's keys.
namespace streamsim::testing::laws {

struct LayerKinds {
  std::string mixer;
  std::string feed_forward;
};

struct Model {
  std::vector<LayerKinds> layers;
  int hidden = 0, heads = 0, kv_heads = 0, head_dim = 0, ffn = 0, vocab = 0, window = 0, chunk = 0, max_positions = 0;
  bool gated_mlp = false, tied_embeddings = false, qk_norm = false, qkv_bias = false, out_bias = false;
  bool mlp_bias = false, layer_norm = false, post_norms = false, learned_positions = false;
  bool attention_sinks = false, output_gate = false;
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
    int count, top_k, ffn, shared_ffn, groups, top_groups;
    bool shared_gate, bias;
  } experts{};

  bool has(const std::string& kind) const;
};

struct Layout {
  int tp = 1, cp = 1, dp = 1, pp = 1, ep = 1, moe_tp = 1, mlp_tp = 1, lm_head_tp = 1, vpp = 1, shard_group = 1;
  bool sequence_parallel = false;
  std::string cp_exchange = "ring", pipeline = "1f1b", sharding = "none";
  std::vector<int> stage_layers;

  int stage_ranks() const { return tp * cp * dp; }
};

struct Formats {
  std::string text = "bf16";
  std::string base = "bf16", linear = "bf16", experts = "bf16", cache = "bf16";  // of the arithmetic, and of the cache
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
};

// Of the device that every draw runs on, in FLOP/s.
double peak_of(const std::string& format);

Draw random_draw(unsigned seed);
std::string scenario_text(const Draw& draw);

// Those that have a bearing on it, written as choices_in_the_schema() does.
std::set<std::string> choices_made(const Draw& draw);

}  // namespace streamsim::testing::laws
