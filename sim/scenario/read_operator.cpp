#include <fmt/core.h>

#include <algorithm>

#include "scenario/quantities.h"
#include "scenario/sections.h"
#include "scenario/values.h"

namespace streamsim {
namespace {

OpKind read_kind(const Node& node) {
  const std::string word = canonical(node.text);
  const auto kinds = operator_kinds();
  const auto found = std::ranges::find(kinds, word, &KindInfo::name);
  if (found != kinds.end() && found->family == Family::recv)
    refuse(node, "'recv' cannot be written: a 'send' makes its own receiving end");
  if (found != kinds.end()) return found->kind;
  if (has_word("mla_attention moe", word)) refuse_unsupported(node.where(), "op: " + word);
  Words names;
  for (const KindInfo& kind : kinds)
    if (kind.family != Family::recv) names.emplace_back(kind.name);
  const std::string hint = suggestion(as_text(node), names);
  refuse(node, fmt::format("unknown op {}{}", quote(node.text),
                           hint.empty() ? "; 'streamsim list operators' shows the kinds" : hint));
}

GroupSpec read_group(const Node& node) {
  const Fields fields(node, "size stride");
  GroupSpec group{.size = static_cast<int>(as_device_count(fields.need("size")))};
  fields.read("stride", group.stride, Count{.most = limits::devices / group.size});
  return group;
}

ByDType<double> read_op_counts(const Node& node, DType dtype) {
  ByDType<double> counts;
  if (!node.is_map()) counts[dtype] = as_amount(node);
  for (const Node& count : node.children) counts[key_as_dtype(count)] += as_amount(count);
  return counts;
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

Sizes read_matmul(const Fields& fields, DType dtype) {
  if (!fields.find_any("m n k")) return {};
  return Matmul{.m = as_size(fields.need("m")),
                .n = as_size(fields.need("n")),
                .k = as_size(fields.need("k")),
                .dtype = dtype,
                .input_dtype = widened(dtype),
                .weight_dtype = dtype};
}

Sizes read_attention(const Fields& fields, const Attributes& attributes, DType dtype) {
  if (!fields.find_any("batch q_len kv_len heads kv_heads head_dim kv_dtype")) return {};
  Sequences sequences{.q_len = as_size(fields.need("q_len"))};
  sequences.kv_len = sequences.q_len;
  fields.read("batch", sequences.count, as_size);
  fields.read("kv_len", sequences.kv_len, as_size);
  if (attributes.causal && sequences.q_len > sequences.kv_len)
    refuse(fields.need("kv_len"), fmt::format("'kv_len' counts the new tokens too, so causal attention needs at least "
                                              "'q_len' ({})",
                                              sequences.q_len));
  const std::int64_t heads = as_size(fields.need("heads"));
  Attention attention{.sequences = {sequences},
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

Shape read_axes(const Node& node) {
  if (node.key != "sizes" && std::ssize(node.children) > limits::axes)
    refuse_value(node, fmt::format("a list of at most {} numbers", limits::axes));
  return list_of<std::int64_t>(Count{.least = -limits::axes})(node);
}

// Keys that the kind does not take were refused already.
Attributes read_attributes(const Fields& fields, Family family) {
  Attributes attributes{.has_scalar = fields.find("value") != nullptr};
  fields.read("dtype", attributes.dtype, as_dtype);
  fields.read("causal", attributes.causal, as_flag);
  fields.read("window", attributes.window, as_size_or_zero);
  if (const Node* axes = fields.find_any("dims shape sizes")) attributes.axes = read_axes(*axes);
  for (const Node& child : fields.node().children)
    if (has_word("value min max", child.key)) as_number(child);  // no cost depends on the number itself

  const DType dtype = attributes.dtype.value_or(DType::bf16);
  if (family == Family::custom) attributes.sizes = read_work(fields, dtype);
  if (family == Family::matmul || family == Family::fused) attributes.sizes = read_matmul(fields, dtype);
  if (family == Family::attention) attributes.sizes = read_attention(fields, attributes, dtype);
  if (const Node* bytes = fields.find("bytes")) attributes.sizes = Transfer{as_bytes(*bytes)};
  return attributes;
}

}  // namespace

Ranks read_ranks(const Node& node, std::optional<int> devices) {
  Ranks ranks = list_of<Rank>(Count{0, devices.value_or(limits::devices) - 1})(node);
  if (ranks.empty()) refuse_value(node, "a list of at least one rank");
  Ranks sorted = ranks;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    refuse(node, fmt::format("'ranks' names rank {} twice", *twice));
  return ranks;
}

OperatorSpec read_operator(const Node& node, std::optional<int> devices) {
  if (!node.find("op")) refuse(node, "an operator is a map with an 'op', such as {name: y, op: relu, inputs: [x]}");
  const KindInfo& kind = info(read_kind(*node.find("op")));
  const Fields fields(node,
                      fmt::format("name op inputs after in_place time stream ranks {}{}",
                                  kind.meets_other_ranks() ? "group " : "", kind.keys),
                      has_word(kind.keys, "bytes") ? "backend" : "");
  OperatorSpec op{.name = as_text(fields.need("name")), .kind = kind.kind};
  fields.read("inputs", op.inputs, as_names);
  fields.read("after", op.after, as_names);
  fields.read("in_place", op.in_place, as_text);
  fields.read("time", op.time, as_time);
  fields.read("stream", op.stream, as_text);
  fields.read("group", op.group, read_group);
  if (const Node* ranks = fields.find("ranks")) op.ranks = read_ranks(*ranks, devices);
  op.attributes = read_attributes(fields, kind.family);
  if (kind.family == Family::timed && !op.time)
    refuse(node, fmt::format("{} is a '{}' operator, so it needs a 'time'", quote(op.name), kind.name));
  if (kind.family == Family::send && op.ranks.size() != 2)
    refuse(fields.find("ranks") ? fields.need("ranks") : node,
           fmt::format("{} is a 'send', so it needs 'ranks: [from, to]'", quote(op.name)));
  return op;
}

}  // namespace streamsim
