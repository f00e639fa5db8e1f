#include <fmt/core.h>

#include <algorithm>

#include "frontends/model/layers/mixers.h"

namespace streamsim {
namespace {

// Tokens attend within their own chunk, so a sequence falls into shorter ones.
std::vector<Sequences> in_chunks(const Sequences& whole, std::int64_t chunk) {
  const std::int64_t started = (whole.kv_len - whole.q_len) % chunk;
  const std::int64_t first = std::min(whole.q_len, chunk - started);
  const std::int64_t rest = whole.q_len - first;
  std::vector<Sequences> pieces{{whole.count, first, started + first}};
  if (rest >= chunk) pieces.push_back({checked_product(whole.count, rest / chunk), chunk, chunk});
  if (rest % chunk > 0) pieces.push_back({whole.count, rest % chunk, rest % chunk});
  return pieces;
}

// An fp8 cache lets the prefill kernel multiply in fp8 too. Keys and values of two widths cost what their mean would.
Attention grouped_sizes(const BlockBuilder& block) {
  const Layer& layer = block.layer();
  const Precision& precision = block.step().precision;
  const bool in_fp8 = precision.kv_cache == DType::fp8 && !block.decodes() && block.device().multiplies(DType::fp8);
  const Sequences& sequences = block.batch().sequences;
  return {.sequences =
              layer.mixer == Mixer::chunked ? in_chunks(sequences, layer.chunk) : std::vector<Sequences>{sequences},
          .heads = layer.heads / block.parallel().tp,
          .kv_heads = ceil_div(layer.kv_heads, block.parallel().tp),
          .head_dim = ceil_div(layer.head_dim + layer.v_head_dim, 2),
          .dtype = in_fp8 ? DType::fp8 : precision.base(),
          .kv_dtype = precision.kv_cache,
          .window = layer.mixer == Mixer::sliding ? layer.window : 0};
}

TensorType attention_result(const BlockBuilder& block, std::int64_t rows, const Attention& sizes) {
  return block.activation(rows, checked_product(sizes.heads, block.layer().v_head_dim));
}

// The whole square of scores goes through memory at each step, masked or not.
TensorId attend_unfused(BlockBuilder& block, const std::string& name, const Tensors& inputs, const Attention& sizes) {
  const Sequences& each = block.batch().sequences;
  const DType dtype = block.step().precision.base();
  const Matmul for_scores{
      checked_product(each.count, sizes.heads), each.q_len, each.kv_len, block.layer().head_dim, dtype, dtype, dtype};
  Matmul for_values = for_scores;
  for_values.n = block.layer().v_head_dim;
  for_values.k = each.kv_len;
  const TensorType square = block.activation(checked_product(for_scores.batch, each.q_len), each.kv_len);
  const auto step = [&](const std::string& suffix, OpKind kind, Tensors from, Attributes attributes) {
    return block
        .add({.name = name + suffix,
              .kind = kind,
              .inputs = std::move(from),
              .tags = Tag::attention,
              .recomputed = block.recomputes(LayerPart::attention)},
             std::move(attributes))
        .front();
  };
  TensorId weights =
      step("_softmax", OpKind::softmax,
           {step("_scores", OpKind::matmul, {inputs[0], inputs[1]}, {.sizes = for_scores, .outputs = {square}})}, {});
  if (block.trains()) {
    const TensorType mask = TensorType::dense(square.shape, DType::int8);
    weights = step("_dropout", OpKind::dropout, {weights},
                   {.sizes = Work{square.bytes(), square.bytes() + mask.bytes()}, .outputs = {square, mask}});
  }
  return step("_values", OpKind::matmul, {weights, inputs[block.trains() ? 2 : 1]},
              {.sizes = for_values, .outputs = {attention_result(block, block.rows(inputs[0]), sizes)}});
}

TensorId attend(BlockBuilder& block, const std::string& name, Tensors inputs, const Attention& sizes) {
  if (!block.step().software.fused_attention) return attend_unfused(block, name, inputs, sizes);
  return block
      .add({.name = name,
            .kind = OpKind::attention,
            .inputs = std::move(inputs),
            .tags = Tag::attention,
            .recomputed = block.recomputes(LayerPart::attention)},
           {.sizes = sizes, .outputs = {attention_result(block, query_tokens(sizes.sequences), sizes)}})
      .front();
}

// Each rank holds an early and a late stretch of every sequence, so all do equal work: their own keys causally, and
// half of each other rank's, which are passed round the ring meanwhile.
TensorId attend_round_a_ring(BlockBuilder& block, Tensors inputs, const Tensors& keys_and_values, Attention sizes) {
  const Group ring = context_group(block);
  const Sequences whole = block.batch().sequences;
  const std::int64_t own = ceil_div(whole.q_len, ring.size);
  const std::int64_t cached = ceil_div(whole.kv_len - whole.q_len, ring.size);
  const TensorType passed =
      TensorType::dense({whole.count * (own + cached), 2 * sizes.kv_heads * sizes.head_dim}, sizes.kv_dtype);
  const auto end_of_hop = [&](Placement::Mode end) {
    return block.placements().around_rings(block.submesh(), ring.size, ring.stride, end);
  };
  sizes.sequences = {{whole.count, own, own + cached}};
  Tensors held = keys_and_values;
  std::optional<TensorId> merged;
  for (int hop = 0; hop < ring.size; ++hop) {
    if (hop > 0) inputs = {inputs[0], held[0]};
    if (hop + 1 < ring.size) {
      const Tensors sent = block.add({.name = fmt::format("kv_send{}", hop),
                                      .kind = OpKind::send,
                                      .inputs = held,
                                      .placement = end_of_hop(Placement::Mode::sender),
                                      .channel = ring.channel},
                                     {.sizes = Transfer{passed.bytes()}, .outputs = {{.parts = {passed}}}});
      held = block.add({.name = fmt::format("kv_recv{}", hop),
                        .kind = OpKind::recv,
                        .inputs = sent,
                        .placement = end_of_hop(Placement::Mode::receiver),
                        .channel = ring.channel});
    }
    const TensorId part = attend(block, fmt::format("attention{}", hop), inputs, sizes);
    merged = block.tagged(Tag::attention, [&] {
      return merged ? block.apply(fmt::format("attention_merge{}", hop), OpKind::add, {*merged, part}) : part;
    });
    sizes.sequences = {{whole.count, own, ceil_div(own, 2) + cached}};
    sizes.causal = false;
  }
  return *merged;
}

// The ranks trade their stretches of tokens for shares of the heads, and back.
TensorId attend_by_heads(BlockBuilder& block, Tensors inputs, const Tensors& keys_and_values, Attention sizes) {
  const Group group = context_group(block);
  const std::int64_t rows = block.rows(inputs[0]);
  const std::int64_t width = checked_product(sizes.heads, block.layer().v_head_dim);
  const auto exchange = [&](const std::string& name, TensorId tensor) {
    return block.collective(name, OpKind::all_to_all, tensor, group, rows);
  };
  inputs[0] = exchange("q_exchange", inputs[0]);
  if (block.trains()) inputs.erase(inputs.begin() + 1, inputs.begin() + 3);
  sizes.heads /= group.size;
  sizes.kv_heads = ceil_div(sizes.kv_heads, group.size);
  // Ranks that share a KV head each get a copy.
  const auto deal = [&](const std::string& name, TensorId tensor, std::int64_t head_dim) {
    const std::int64_t dealt = checked_product(sizes.kv_heads, group.size, head_dim);
    return exchange(name, block.view(name + "_copies", tensor, rows, dealt));
  };
  inputs.push_back(deal("k_exchange", keys_and_values[0], block.layer().head_dim));
  inputs.push_back(deal("v_exchange", keys_and_values[1], block.layer().v_head_dim));
  return block.tagged(Tag::attention, [&] {
    return exchange("attention_exchange",
                    block.view("attention_rows", attend(block, "attention", inputs, sizes), rows, width));
  });
}

struct Projected {
  TensorId queries;
  TensorId keys;
  TensorId values;
  TensorId gate;  // where the layer has one
};

// Keys and values that the layer does not project are views, which stand for those that it borrows.
Projected project(BlockBuilder& block, TensorId input, const Attention& sizes) {
  const Layer& layer = block.layer();
  const std::int64_t k_width = checked_product(sizes.kv_heads, layer.head_dim);
  const std::int64_t v_width = checked_product(sizes.kv_heads, layer.v_head_dim);
  std::vector<BlockBuilder::Part> parts{{Module::q, checked_product(sizes.heads, layer.head_dim)}};
  if (layer.has(Module::k)) parts.push_back({Module::k, k_width});
  if (layer.has(Module::v)) parts.push_back({Module::v, v_width});
  if (layer.output_gate) parts.push_back({Module::q, checked_product(sizes.heads, layer.v_head_dim)});
  const Tensors made = block.linears("qkv", "qkv_split", input, parts, layer.qkv_bias);
  if (!layer.shares_cache) return {made[0], made[1], made[layer.keys_as_values ? 1 : 2], made.back()};
  return {made[0], block.view("shared_keys", made[0], block.rows(input), k_width),
          block.view("shared_values", made[0], block.rows(input), v_width), made.back()};
}

// With their norms and rope.
Tensors queries_and_keys(BlockBuilder& block, const Projected& projected) {
  const Layer& layer = block.layer();
  Tensors qk{projected.queries};
  if (!layer.shares_cache) qk.push_back(projected.keys);
  Tensors sums;  // of squares, one for each token and norm
  if (layer.qk_norm_kind == QkNormKind::across_heads && block.parallel().tp > 1) {
    const std::int64_t rows = block.rows(qk[0]);
    const TensorId squares = block.apply("qk_squares", OpKind::reshape, {qk[0]},
                                         {.outputs = {TensorType::dense({rows, std::ssize(qk)}, DType::fp32)}});
    sums.push_back(block.collective("qk_norm_reduce", OpKind::all_reduce, squares, {block.parallel().tp}, rows));
  }
  for (std::size_t each = 0; layer.qk_norm && each < qk.size(); ++each) {
    qk[each] = block.norm(each == 0 ? "q_norm" : "k_norm", qk[each],
                          layer.qk_norm_kind == QkNormKind::shared ? layer.head_dim : block.width(qk[each]));
    block.last_operator().after = sums;
  }
  if (!block.model().learned_positions) qk = block.add({.name = "rope", .kind = OpKind::rope, .inputs = qk});
  return {qk[0], layer.shares_cache ? projected.keys : qk[1]};
}

}  // namespace

Group context_group(const BlockBuilder& block) { return {block.parallel().cp, block.parallel().tp, Channel::context}; }

TensorId write_cache(BlockBuilder& block, const std::string& name, Tensors rows, std::int64_t reach, DType dtype) {
  if (block.trains()) return block.apply(name + "_join", OpKind::concat, rows);
  const WorkloadSpec& workload = block.step().workload;
  const std::int64_t history = workload.context + workload.tokens + workload.draft.depth;
  std::int64_t width = 0;
  for (const TensorId each : rows) width = checked_sum(width, block.width(each));
  const std::int64_t kept = ceil_div(reach == 0 ? history : std::min(history, reach), block.parallel().cp);
  rows.push_back(block.declare(name, {block.submesh().sequences, kept, width}, dtype, Storage::kv_cache));
  return block
      .add({.name = name + "_write", .kind = OpKind::reshape_and_cache, .inputs = rows, .in_place = rows.size() - 1})
      .front();
}

Sequences with_own_share_of_cache(const BlockBuilder& block, Sequences sequences) {
  if (block.decodes())
    sequences.kv_len = sequences.q_len + ceil_div(sequences.kv_len - sequences.q_len, block.parallel().cp);
  return sequences;
}

TensorId merge_shares(BlockBuilder& block, TensorId attended) {
  if (!block.decodes()) return attended;
  return block.tagged(Tag::attention, [&] {
    return block.collective("attention_merge", OpKind::all_reduce, attended, context_group(block),
                            block.rows(attended));
  });
}

// With the write to the cache.
static TensorId attend_to_the_context(BlockBuilder& block, const Tensors& qkv) {
  const Layer& layer = block.layer();
  Attention sizes = grouped_sizes(block);
  const Tensors keys_and_values{qkv[1], qkv[2]};
  Tensors inputs = block.trains() || layer.shares_cache
                       ? Tensors{qkv[0], qkv[1], qkv[2]}
                       : Tensors{qkv[0], write_cache(block, "cache", keys_and_values, layer.reach(), sizes.kv_dtype)};
  if (layer.attention_sinks) inputs.push_back(block.weight("sinks", {sizes.heads}));

  TensorId attended = 0;
  if (block.parallel().cp == 1 || block.decodes()) {
    for (Sequences& each : sizes.sequences) each = with_own_share_of_cache(block, each);
    sizes.window = ceil_div(sizes.window, block.parallel().cp);
    attended = merge_shares(block, attend(block, "attention", inputs, sizes));
  } else if (layer.mixer == Mixer::full && block.parallel().cp_exchange == CpExchange::ring) {
    attended = attend_round_a_ring(block, inputs, keys_and_values, sizes);
  } else {
    attended = attend_by_heads(block, inputs, keys_and_values, sizes);
  }
  return attended;
}

TensorId grouped_query_mixer(BlockBuilder& block, TensorId input) {
  const Layer& layer = block.layer();
  const Attention sizes = grouped_sizes(block);
  const Projected projected = project(block, input, sizes);
  const Tensors qk = queries_and_keys(block, projected);
  TensorId attended =
      block.for_each_phase({qk[0], qk[1], projected.values}, std::bind_front(attend_to_the_context, std::ref(block)));
  if (layer.output_gate)
    attended = block.tagged(Tag::attention,
                            [&] { return block.apply("attention_gate", OpKind::mul, {attended, projected.gate}); });
  return block.linear("attn_out", attended, block.model().hidden, block.format(Module::o), layer.out_bias);
}

}  // namespace streamsim
