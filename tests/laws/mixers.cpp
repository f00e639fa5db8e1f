// The weights, caches and FLOPs of each kind of mixer.
#include <cmath>

#include "laws/tally.h"

namespace streamsim::testing::laws {
namespace {

class MixerCount : Tally {
 public:
  explicit MixerCount(const Tally& tally) : Tally(tally) {}

  void count() const {
    if (layer->is_grouped_query()) grouped_query_weights(), grouped_query_attention();
    if (layer->mixer == "latent") latent();
    if (layer->mixer == "compressed") compressed();
    if (layer->mixer == "linear") linear();
    if (layer->mixer == "mamba") mamba();
  }

 private:
  double history() const { return sweep.cached + sweep.tokens; }

  // The ranks of cp keep equal shares of the tokens.
  void cache(double tokens, double width, double shards, const std::string& format) const {
    keep(std::ceil(tokens / layout.cp) * layout.cp * width, shards, format);
  }

  // Of a query and a key that it sees, in one sequence.
  static double pairs(double cached, double tokens, const auto& seen_from) {
    double sum = 0;
    for (int token = 1; token <= tokens; ++token) sum += seen_from(cached + token);
    return sum;
  }

  // In decode each rank of cp attends to the new tokens. In prefill its stretch of each sequence may be padded.
  Range attended(const auto& seen_from, bool pads) const {
    const double exact = pairs(sweep.cached, sweep.tokens, seen_from);
    const double padding = 2 * layout.cp * sweep.stretches;
    const double most = layout.cp == 1           ? exact
                        : draw.decodes()         ? exact + layout.cp * sweep.tokens * (sweep.tokens + 1)
                        : pads && !sweep.divides ? pairs(sweep.cached + padding, sweep.tokens + padding, seen_from)
                                                 : exact;
    return Range{exact, most} * sweep.sequences;
  }

  void grouped_query_weights() const {
    const int kv_shards = std::min(layout.tp, layer->kv_heads);
    const auto project = [&](const std::string& module, double width, int shards, bool has_norm) {
      projection("qkv", hidden * width, shards, format(module));
      if (model.qkv_bias) hold(width, shards);
      if (has_norm) model.qk_norm_kind == "shared" ? norm(layer->head_dim) : norm(width, shards);
    };
    project("q", layer->heads * layer->head_dim, layout.tp, model.qk_norm);
    if (model.output_gate) project("q", layer->heads * layer->v_head_dim, layout.tp, false);
    projection("attn_out", hidden * layer->heads * layer->v_head_dim, layout.tp, format("o"));
    if (model.out_bias) hold(hidden, whole);
    if (model.attention_sinks) hold(layer->heads, layout.tp);
    if (layer->shares_cache) return;
    project("k", layer->kv_heads * layer->head_dim, kv_shards, model.qk_norm);
    if (!layer->keys_as_values) project("v", layer->kv_heads * layer->v_head_dim, kv_shards, false);
    const double reach = layer->mixer == "full" ? history() : layer->mixer == "sliding" ? layer->window : model.chunk;
    cache(std::min(history(), reach), layer->kv_heads * (layer->head_dim + layer->v_head_dim), kv_shards,
          draw.formats.cache);
  }

  // The decode kernel multiplies in 16 bits, whatever the cache.
  void grouped_query_attention() const {
    const Formats& formats = draw.formats;
    const auto seen_from = [&, window = layer->mixer == "sliding", chunks = layer->mixer == "chunked"](double place) {
      return window ? std::min<double>(place, layer->window) : (chunks ? std::fmod(place - 1, model.chunk) + 1 : place);
    };
    const Range causal = attended(seen_from, layer->mixer == "full" && layout.cp_exchange == "ring");
    const double to_score = 2.0 * layer->heads * layer->head_dim;
    const double to_sum = 2.0 * layer->heads * layer->v_head_dim;
    if (draw.fused_attention)
      return core("attention", causal * (to_score + to_sum), draw.decodes() ? formats.base : formats.cache, 2.5);
    const double square = sweep.sequences * sweep.tokens * history();
    const Range unmasked{sweep.stretches > 1 ? causal.least : square, square};
    core("attention_scores", unmasked * to_score, formats.base, 2);
    core("attention_values", unmasked * to_sum, formats.base, 2);
    // Where the output projection keeps a narrow copy of its input, nothing needs the second product again.
    if (formats.linear.activations != formats.base && !model.output_gate) sums.flops.erase("attention_values_again");
  }

  // Every rank of tp scores all the pairs.
  void indexer(const Range& scored, double q_rank, double heads, double width) const {
    projection("index_q", q_rank * heads * width, whole, format("indexer"));
    projection("index_weights", hidden * heads, whole, wide());
    forward("indexer", scored * (2 * heads * width * layout.tp), draw.formats.of_the_index());
  }

  void latent() const {
    const auto& [q_rank, kv_rank, nope, rope, v_dim, index_heads, index_dim, index_top_k] = model.latent;
    const double heads = layer->heads;
    projection("latent_down", hidden * q_rank, whole, format("q_down"));
    projection("latent_down", hidden * (kv_rank + rope), whole, format("kv_down"));
    projection("q_up", (q_rank > 0 ? q_rank : hidden) * heads * (nope + rope), layout.tp, format("q"));
    if (draw.recompute == "latent_up") sums.flops["q_up_again"] = sums.flops["q_up"];
    projection("attn_out", heads * v_dim * hidden, layout.tp, format("o"));
    norm(q_rank + kv_rank);
    cache(history(), kv_rank + rope, whole, draw.formats.cache);
    if (index_heads > 0 && !layer->shares_index) {
      indexer(attended([](double position) { return position; }, false), q_rank, index_heads, index_dim);
      projection("index_k", hidden * index_dim, whole, format("indexer"));
      hold(2 * index_dim, whole);
      cache(history(), index_dim, whole, draw.formats.of_the_index());
    }
    const double picked = index_heads > 0 ? std::min<double>(index_top_k, history()) : history();
    Range seen = attended([&](double position) { return std::min(position, picked); }, false);
    // Of the ranks of cp, the one whose queries all have enough keys to pick from stands for all.
    if (picked < history() && layout.cp > 1 && !draw.decodes()) seen.most = sweep.rows.most * picked;
    if (picked < history() || draw.decodes()) {
      projection("q_absorb", heads * nope * kv_rank, layout.tp, format("kv_up"));
      projection("v_up", heads * kv_rank * v_dim, layout.tp, format("kv_up"));
      return core("attention", seen * (2 * heads * (2 * kv_rank + rope)), draw.formats.cache, 2.5);
    }
    // Each rank of cp expands the whole history, for each stretch.
    const double expansion = kv_rank * heads * (nope + v_dim);
    const Range expanding = Range{1, sweep.stretches} * (2 * expansion * sweep.sequences * history() * layout.cp);
    hold(expansion, layout.tp, format("kv_up"));
    work("kv_up", expanding, format("kv_up"));
    if (draw.recomputes_attention() || draw.recompute == "latent_up") sums.flops["kv_up_again"] += expanding;
    core("attention", seen * (2 * heads * (nope + rope + v_dim)), draw.formats.cache, 2.5);
  }

  // A value and a gate for each token, twice where stretches overlap. Those of unfinished stretches wait in fp32.
  void compressor(const std::string& name, double width, const std::string& format) const {
    const double overlap = layer->sparse ? 2 : 1;
    projection(name, hidden * 2 * overlap * width, whole, wide());
    hold(layer->ratio * overlap * width, whole);
    norm(width);
    keep(overlap * layer->ratio * 2 * overlap * width, whole, "fp32");
    cache(std::ceil(history() / layer->ratio), width, whole, format);
  }

  void compressed() const {
    const auto& it = model.compressed;
    const double width = layer->heads * it.head_dim;
    projection("latent_down", hidden * it.q_rank, whole, format("q_down"));
    projection("latent_down", hidden * it.head_dim, whole, format("kv_down"));
    projection("q_up", it.q_rank * width, layout.tp, format("q"));
    projection("attn_down", width * it.out_rank, layout.tp, format("o_down"));
    projection("attn_out", hidden * it.out_groups * it.out_rank, layout.tp, format("o"));
    norm(it.q_rank + it.head_dim);
    hold(layer->heads, layout.tp);
    keep(it.window * it.head_dim, whole, draw.formats.cache);

    // A query may count an unfinished stretch as a part of one, and the mean over the queries may be rounded up.
    const double queries = sweep.sequences * sweep.tokens;
    const auto stretches = [&](double most) {
      Range seen = attended([&](double place) { return std::min(std::floor(place / layer->ratio), most); }, false);
      return seen += {0, queries};
    };
    Range seen = attended([&](double position) { return std::min<double>(position, it.window); }, false);
    seen.most += queries;
    if (layer->ratio > 0) {
      compressor("compress_in", it.head_dim, draw.formats.cache);
      seen += stretches(layer->sparse ? it.index_top_k : history());
    }
    if (layer->sparse) {
      compressor("index_compress_in", it.index_dim, draw.formats.of_the_index());
      indexer(stretches(history()), it.q_rank, it.index_heads, it.index_dim);
    }
    core("attention", seen * (4 * width), draw.formats.cache, 2.5);
  }

  // A state is kept for each drafted token too, to go back to.
  void state(double elements, double shards, const std::string& format) const {
    keep(elements * (1 + draw.draft_depth), shards, format);
  }

  // Only in chunks of 64 tokens is a scan matrix arithmetic.
  void scan(double heads, double key_dim, double value_dim, double state_products) const {
    projection("scan_out", heads * value_dim * hidden, layout.tp, format("scan_out"));
    state(heads * key_dim * value_dim, layout.tp, "fp32");
    if (draw.decodes()) return;
    const double each = 2 * state_products * key_dim * value_dim + 4 * 64 * (key_dim + value_dim);
    core("scan", sweep.rows * (heads * each), draw.formats.base, 2);
  }

  void linear() const {
    const auto& [key_heads, heads, key_dim, value_dim, taps] = model.linear;
    const double convolved = 2 * key_heads * key_dim + heads * value_dim;
    projection("scan_in", hidden * (convolved + heads * value_dim + 2 * heads), layout.tp, format("scan_in"));
    hold(taps * convolved + 2 * heads, layout.tp);
    hold(value_dim, whole);
    state((taps - 1) * convolved, layout.tp, draw.formats.base);
    scan(heads, key_dim, value_dim, 3);
  }

  void mamba() const {
    const auto& it = model.mamba;
    const double inner = it.heads * it.head_dim;
    const double grouped = 2 * it.groups * it.state;
    const int group_shards = std::min(layout.tp, it.groups);
    projection("scan_in", hidden * (2 * inner + it.heads), layout.tp, format("scan_in"));
    projection("scan_in", hidden * grouped, group_shards, format("scan_in"));
    hold((it.conv + 1) * inner + 3 * it.heads + inner, layout.tp);
    hold((it.conv + 1) * grouped, group_shards);
    state((it.conv - 1) * inner, layout.tp, draw.formats.base);
    state((it.conv - 1) * grouped, group_shards, draw.formats.base);
    scan(it.heads, it.state, it.head_dim, 2);
  }
};

}  // namespace

void count_mixer(const Tally& tally) { MixerCount(tally).count(); }

}  // namespace streamsim::testing::laws
