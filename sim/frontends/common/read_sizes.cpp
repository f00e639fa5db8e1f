#include "frontends/common/read_sizes.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/key_forms.h"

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

std::int64_t as_scale_group(const Node& node) {
  if (node.is_scalar() && canonical(node.text) == "tensor") return 0;
  if (!parse_number(node.text)) refuse_value(node, "a count, such as 16384 for blocks of 128 by 128, or tensor");
  return as_size(node);
}

template <class Product>
void read_scales(const Fields& fields, Product& product) {
  fields.read("scale_group", product.scale_group, as_scale_group);
  if (fields.find("scale_group") && !is_narrow(product.weight_dtype))
    refuse(fields.need("scale_group"), "'scale_group' needs weights of fewer than 16 bits");
  product.scale_bytes = scale_bytes_of(product.weight_dtype, product.scale_group);
}

Sizes read_matmul(const Fields& fields, DType dtype) {
  if (!fields.find_any("m n k weight_dtype")) return {};
  Matmul matmul{.dtype = dtype, .input_dtype = widened(dtype)};
  fields.require(matmul, "m n k");
  matmul.weight_dtype = read_weight_dtype(fields, dtype);
  read_scales(fields, matmul);
  fields.fill(matmul);
  return matmul;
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
                      .dtype = dtype,
                      .kv_dtype = dtype,
                      .causal = attributes.causal,
                      .window = attributes.window,
                      .with_rope_and_cache_write = true};
  fields.fill(attention, "head_dim");
  fields.fill(attention);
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
  fields.fill(attention);
  return attention;
}

std::int64_t as_moe_top_k(const Node& node, const Experts& layer) { return Count{.most = layer.experts}(node); }
std::int64_t as_moe_tp(const Node& node, const Experts& layer) { return Count{.most = layer.intermediate}(node); }

Sizes read_expert_sizes(const Fields& fields, DType dtype) {
  if (fields.find("time") && !fields.find("tokens")) return {};
  Experts layer{.dtype = dtype};
  fields.fill(layer, "tokens hidden intermediate experts");
  layer.weight_dtype = read_weight_dtype(fields, dtype);
  read_scales(fields, layer);
  fields.fill(layer);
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

// clang-format off
namespace keys {

constexpr Form op_counts{.scalar = Form::Scalar::number, .nouns = "number|numbers by dtype", .may_be_by_dtype = true};
constexpr Key work_keys[] = {
  {"read_bytes", size, into<&Work::read>, "Read from memory"},
  {"write_bytes", size, into<&Work::write>, "Written to memory"},
  {"update_bytes", size, into<&Work::update>, "Read and written back"},
  {"mma_ops", op_counts, custom, "Matrix operations", "0"},
  {"vector_ops", op_counts, custom, "Vector operations", "0"},
  {"dtype", dtype, custom, "Of the arithmetic, or a cast's target", "`bf16`"}};
constexpr Section work{"work", work_keys};

constexpr std::string_view product = "`[m, k]` times `[k, n]`; all or none";
constexpr auto whole_tensor = std::to_array<std::string_view>({"tensor"});
constexpr Form count_or_tensor{.scalar = Form::Scalar::count, .nouns = "count|`tensor`", .words = whole_tensor};
constexpr Key sizes_keys[] = {
  {"m", count, into<&Matmul::m>, product, "From the inputs"},
  {"n", count, into<&Matmul::n>, product, "From the inputs"},
  {"k", count, into<&Matmul::k>, product, "From the inputs"},
  {"weight_dtype", dtype, custom, "Narrower than `dtype` for a weight-only format", "`dtype`"},
  {"scale_group", count_or_tensor, custom,
   "Narrow weights that share a scale; 16384 is blocks of 128 by 128. It picks the [stack's kernel](stacks.md#formats)", "`tensor`"},
  {"batch", list(count), custom, "Sequences. With mixed lengths, one count for each length", "1"},
  {"q_len", list(count), custom, "New tokens in each sequence", required},
  {"kv_len", list(count), custom, "Cached and new tokens in each sequence", "`q_len`"},
  {"heads", count, custom, "Query heads", required},
  {"kv_heads", count, into<&Attention::kv_heads>, "Key and value heads", "`heads`"},
  {"head_dim", count, into<&Attention::head_dim>, "Width of a head", required},
  {"kv_dtype", dtype, custom, "Of the cache", "`dtype`"},
  {"causal", flag, into<&Attributes::causal>, "A token sees no later one"},
  {"window", count, into<&Attributes::window, as_size_or_zero>, "Tokens that a query sees; 0 for all"},
  {"kv_rank", count, into<&LatentAttention::kv_rank>, "Width of the cached latent"},
  {"nope_dim", count, into<&LatentAttention::nope_dim>, "Width of a head's key without rope"},
  {"rope_dim", count, into<&LatentAttention::rope_dim, as_size_or_zero>, "Width of a head's key with rope"},
  {"v_dim", count, into<&LatentAttention::v_dim>, "Width of a head's value"},
  {"tokens", count, into<&Experts::tokens>, "Of the whole expert-parallel group", required},
  {"hidden", count, into<&Experts::hidden>, "Width of a token", required},
  {"intermediate", count, into<&Experts::intermediate>, "Inner width of an expert", required},
  {"experts", count, into<&Experts::experts, Count{.most = limits::experts}>, "Routed experts", required},
  {"top_k", count, into<&Experts::top_k, as_moe_top_k>, "Experts that a token uses", required},
  {"moe_tp", count, into<&Experts::moe_tp, as_moe_tp>, "Ranks that share each expert"},
  {"ep", count, into<&Experts::ep>, "Ranks over which the experts are spread"},
  {"routing", routing, into<&Experts::routing, read_routing>, "How tokens spread over experts"},
  {"bytes", size, custom, "As nccl-tests counts them", "From the inputs"},
  {"backend", choice(backend_names), into<&Attributes::backend>, 
   "Its [transport](overlap.md#transports). Only `all_reduce` has a custom one", "`nccl`, or the software's for `all_reduce`"},
  {"ops_per_element", number, into<&Attributes::ops_per_element>, "Vector operations for each element of its result", "1"},
  {"value", number, custom, "A scalar operand"},
  {"min", number, custom, "The lower bound"},
  {"max", number, custom, "The upper bound"},
  {"dims", list(count), custom,
   "The axes to reduce, the axis of a `concat`, or the permutation of a `transpose`. A negative one counts from the "
   "end", "All; the last; reversed"},
  {"shape", list(count), custom,
   "One size may be -1. A broadcast axis may merge with the next, which then repeats", required},
  {"sizes", list(count), custom, "Of the parts, along the last axis", required}};
constexpr Section sizes{"sizes", sizes_keys, {&work}};

}  // namespace keys
// clang-format on

OpKind read_kind(const Node& node, const Words& new_kinds) {
  const std::string word = canonical(node.text);
  if (std::ranges::count(new_kinds, word) > 0) return OpKind::custom;
  const auto kinds = operator_kinds();
  const auto found = std::ranges::find(kinds, word, &KindInfo::name);
  if (found != kinds.end() && found->family == Family::recv)
    refuse(node, "'recv' cannot be written: a 'send' makes its own receiving end");
  if (found != kinds.end()) return found->kind;
  Words names = new_kinds;
  for (const KindInfo& kind : kinds)
    if (kind.family != Family::recv) names.emplace_back(kind.name);
  const std::string hint = suggestion(as_text(node), names);
  refuse(node,
         fmt::format(
             "unknown op {}{}", quote(node.text),
             hint.empty()
                 ? "; 'streamsim list operators' shows the kinds, and 'new: true' under timing.operators defines one"
                 : hint));
}

std::string to_text(const Routing& routing) {
  if (routing.kind == Routing::power_law) return fmt::format("power_law_{}", routing.exponent);
  return routing.kind == Routing::balanced ? "balanced" : "uniform";
}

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
  fields.with_rows_of(keys::work).fill(work);
  fields.read("mma_ops", work.mma_ops, as_op_counts);
  fields.read("vector_ops", work.vector_ops, as_op_counts);
  return work;
}

// Keys that the kind does not take were refused already.
Attributes read_attributes(const Fields& given, Family family) {
  const Fields fields = given.with_rows_of(keys::sizes);
  Attributes attributes{.has_scalar = fields.find("value") != nullptr};
  fields.read("dtype", attributes.dtype, as_dtype);
  fields.fill(attributes);
  fields.read("scale_group", attributes.scale_group, as_scale_group);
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
  if (const Node* bytes = fields.find("bytes"))
    attributes.sizes = Transfer{as_bytes(*bytes), attributes.backend.value_or(Backend::nccl)};
  return attributes;
}

}  // namespace streamsim
