// The keys that size an operator, as a graph and a table of measurements both write them.
#include <fmt/core.h>

#include <algorithm>

#include "config/quantities.h"
#include "config/values.h"
#include "frontends/common/sections.h"

namespace streamsim {
namespace {

ByDType<double> read_op_counts(const Node& node, DType dtype) {
  ByDType<double> counts;
  if (!node.is_map()) counts[dtype] = as_amount(node);
  for (const Node& count : node.children) counts[key_as_dtype(count)] += as_amount(count);
  return counts;
}

DType read_weight_dtype(const Fields& fields, DType dtype) {
  DType weights = dtype;
  fields.read("weight_dtype", weights, as_dtype);
  if (bits_of(weights) > bits_of(dtype))
    refuse_value(fields.need("weight_dtype"), fmt::format("no wider than 'dtype' ({})", name_of(dtype)));
  return weights;
}

Sizes read_matmul(const Fields& fields, DType dtype) {
  if (!fields.find_any("m n k weight_dtype")) return {};
  return Matmul{.m = as_size(fields.need("m")),
                .n = as_size(fields.need("n")),
                .k = as_size(fields.need("k")),
                .dtype = dtype,
                .input_dtype = widened(dtype),
                .weight_dtype = read_weight_dtype(fields, dtype)};
}

// Each of the three keys is a number, or a list with one for each kind of sequence.
std::vector<Sequences> read_sequences(const Fields& fields, bool causal) {
  const Node& q_len = fields.need("q_len");
  const Node& kv_len = fields.find("kv_len") ? fields.need("kv_len") : q_len;
  const Node* batch = fields.find("batch");
  const std::size_t kinds =
      std::max({q_len.children.size(), kv_len.children.size(), batch ? batch->children.size() : 0, std::size_t{1}});
  const auto item = [&](const Node& node, std::size_t index) {
    if (node.is_list() && node.children.size() != kinds)
      refuse_value(node, fmt::format("a number, or a list of {}", kinds));
    return as_size(node.is_list() ? node.children[index] : node);
  };
  std::vector<Sequences> sequences;
  for (std::size_t index = 0; index < kinds; ++index) {
    const Sequences& each =
        sequences.emplace_back(Sequences{batch ? item(*batch, index) : 1, item(q_len, index), item(kv_len, index)});
    if (causal && each.q_len > each.kv_len)
      refuse(kv_len, fmt::format("'kv_len' counts the new tokens too, so causal attention needs at least 'q_len' ({})",
                                 each.q_len));
  }
  return sequences;
}

Sizes read_attention_sizes(const Fields& fields, const Attributes& attributes, DType dtype) {
  if (!fields.find_any("batch q_len kv_len heads kv_heads head_dim kv_dtype")) return {};
  const std::int64_t heads = as_size(fields.need("heads"));
  Attention attention{.sequences = read_sequences(fields, attributes.causal),
                      .heads = heads,
                      .kv_heads = heads,
                      .head_dim = as_size(fields.need("head_dim")),
                      .dtype = dtype,
                      .kv_dtype = dtype,
                      .causal = attributes.causal,
                      .window = attributes.window,
                      .with_rope_and_cache_write = true};
  fields.read("kv_heads", attention.kv_heads, as_size);
  fields.read("kv_dtype", attention.kv_dtype, as_dtype);
  if (heads % attention.kv_heads != 0)
    refuse(fields.need("kv_heads"),
           fmt::format("'heads' ({}) must be a multiple of 'kv_heads' ({})", heads, attention.kv_heads));
  return attention;
}

// For a few new tokens, absorbing costs less than reading a key and a value for each head of every earlier one.
bool is_worth_absorbing(const Sequences& each) {
  constexpr std::int64_t most_tokens = 64;
  return each.q_len == 1 || (each.q_len <= most_tokens && each.kv_len > each.q_len);
}

Sizes read_latent_attention(const Fields& fields, DType dtype) {
  if (fields.find("time") && !fields.find("q_len")) return {};
  LatentAttention attention{.sequences = read_sequences(fields, true),
                            .heads = as_size(fields.need("heads")),
                            .dtype = dtype,
                            .kv_dtype = dtype,
                            .with_rope_and_cache_write = true};
  attention.absorbed = std::ranges::all_of(attention.sequences, is_worth_absorbing);
  fields.read("kv_dtype", attention.kv_dtype, as_dtype);
  fields.read("kv_rank", attention.kv_rank, as_size);
  fields.read("nope_dim", attention.nope_dim, as_size);
  fields.read("rope_dim", attention.rope_dim, as_size_or_zero);
  fields.read("v_dim", attention.v_dim, as_size);
  return attention;
}

Sizes read_expert_sizes(const Fields& fields, DType dtype) {
  if (fields.find("time") && !fields.find("tokens")) return {};
  Experts layer{.tokens = as_size(fields.need("tokens")),
                .hidden = as_size(fields.need("hidden")),
                .intermediate = as_size(fields.need("intermediate")),
                .experts = Count{.most = limits::experts}(fields.need("experts")),
                .dtype = dtype,
                .weight_dtype = read_weight_dtype(fields, dtype)};
  layer.top_k = Count{.most = layer.experts}(fields.need("top_k"));
  fields.read("moe_tp", layer.moe_tp, Count{.most = layer.intermediate});
  fields.read("ep", layer.ep, as_size);
  fields.read("routing", layer.routing, read_routing);
  if (layer.experts % layer.ep != 0)
    refuse_value(fields.need("ep"), fmt::format("a divisor of the {} experts", layer.experts));
  return layer;
}

Shape read_axes(const Node& node) {
  if (node.key != "sizes" && std::ssize(node.children) > limits::axes)
    refuse_value(node, fmt::format("a list of at most {} numbers", limits::axes));
  return list_of<std::int64_t>(Count{.least = -limits::axes})(node);
}

}  // namespace

Routing read_routing(const Node& node) {
  constexpr std::string_view power_law = "power_law_";
  const std::string word = canonical(as_text(node));
  if (word == "balanced") return {Routing::balanced};
  if (word == "uniform") return {Routing::uniform};
  const std::optional<double> exponent =
      word.starts_with(power_law) ? parse_number(word.substr(power_law.size())) : std::nullopt;
  if (!exponent || *exponent <= 0 || *exponent > 10)
    refuse_value(node, "balanced, uniform, or power_law_ and an exponent up to 10, as in power_law_1.2");
  return {Routing::power_law, *exponent};
}

Sizes read_work(const Fields& fields, DType dtype) {
  if (!fields.find_any("read_bytes write_bytes update_bytes mma_ops vector_ops")) return {};
  const auto as_op_counts = [&](const Node& node) { return read_op_counts(node, dtype); };
  Work work;
  fields.read("read_bytes", work.read, as_bytes);
  fields.read("write_bytes", work.write, as_bytes);
  fields.read("update_bytes", work.update, as_bytes);
  fields.read("mma_ops", work.mma_ops, as_op_counts);
  fields.read("vector_ops", work.vector_ops, as_op_counts);
  return work;
}

// Keys that the kind does not take were refused already.
Attributes read_attributes(const Fields& fields, Family family) {
  Attributes attributes{.has_scalar = fields.find("value") != nullptr};
  fields.read("dtype", attributes.dtype, as_dtype);
  fields.read("causal", attributes.causal, as_flag);
  fields.read("window", attributes.window, as_size_or_zero);
  fields.read("backend", attributes.backend, one_of<Backend>(backend_names));
  if (attributes.backend == Backend::custom && canonical(fields.need("op").text) != "all_reduce")
    refuse(fields.need("backend"), "only all_reduce has a custom backend");
  if (const Node* axes = fields.find_any("dims shape sizes")) attributes.axes = read_axes(*axes);
  for (const Node& child : fields.node().children)
    if (has_word("value min max", child.key)) as_number(child);  // no cost depends on the number itself

  const DType dtype = attributes.dtype.value_or(DType::bf16);
  if (family == Family::custom) attributes.sizes = read_work(fields, dtype);
  if (family == Family::matmul || family == Family::fused) attributes.sizes = read_matmul(fields, dtype);
  if (family == Family::attention) attributes.sizes = read_attention_sizes(fields, attributes, dtype);
  if (family == Family::latent_attention) attributes.sizes = read_latent_attention(fields, dtype);
  if (family == Family::experts) attributes.sizes = read_expert_sizes(fields, dtype);
  if (const Node* bytes = fields.find("bytes")) attributes.sizes = Transfer{as_bytes(*bytes), attributes.backend};
  return attributes;
}

}  // namespace streamsim
