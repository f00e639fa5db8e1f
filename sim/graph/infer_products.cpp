// Shape rules for the operators that an estimator sizes as a whole: products and transfers.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "graph/inference.h"

namespace streamsim {

// An fp4 scale is one byte. An int4 group has a 16-bit scale and a 4-bit zero, and the others a 32-bit scale.
double scale_bytes_of(DType weights, std::int64_t group) {
  if (group == 0) return 0;
  return (weights == DType::fp4 ? 1 : weights == DType::int4 ? 2.5 : 4) / static_cast<double>(group);
}

std::int64_t query_tokens(const std::vector<Sequences>& sequences) {
  std::int64_t tokens = 0;
  for (const Sequences& each : sequences) tokens = checked_sum(tokens, checked_product(each.count, each.q_len));
  return tokens;
}

bool is_decode(const std::vector<Sequences>& sequences) {
  constexpr std::int64_t most_tokens = 8;
  return std::ranges::all_of(sequences, [](const Sequences& each) {
    return each.q_len == 1 || (each.q_len <= most_tokens && each.kv_len > each.q_len);
  });
}

namespace infer {
namespace {

bool sized_by_keys(const Operands& operands) {
  return !std::holds_alternative<std::monostate>(operands.attributes.sizes);
}

TensorType fresh(const TensorType& type) {
  TensorType result = TensorType::dense(type.shape, type.dtype);
  result.parts = type.parts;
  return result;
}

// The first axis times `times`, over `over`.
TensorType resized(TensorType type, int times, int over) {
  if (type.opaque()) return type;
  if (type.shape[0] % over != 0)
    throw ShapeError(fmt::format("cannot deal the first axis of {} to {} ranks", describe(type.shape), over));
  type.shape[0] = checked_product(type.shape[0], times) / over;
  for (TensorType& part : type.parts) part = resized(part, times, over);
  return fresh(type);
}

Inferred collective(const Operands& operands, int times, int over) {
  const std::size_t outputs = std::max<std::size_t>(1, operands.inputs.size());
  if (!sized_by_keys(operands)) need_inputs(operands, 1, any_number, outputs);
  Inferred result{.sizes = operands.attributes.sizes};
  Bytes bytes;
  for (const TensorType& input : operands.inputs) {
    result.outputs.push_back(resized(input, times, over));
    bytes += fresh(input).bytes().times(times);
  }
  result.outputs.resize(outputs);
  if (!sized_by_keys(operands)) result.sizes = Transfer{bytes};
  std::get<Transfer>(result.sizes).backend = operands.attributes.backend.value_or(Backend::nccl);
  return result;
}

}  // namespace

void need_inputs(const Operands& operands, std::size_t least, std::size_t most, std::size_t outputs) {
  const std::size_t count = operands.inputs.size();
  if (std::ranges::any_of(operands.inputs, &TensorType::opaque))
    throw UnknownSizes("reads a tensor of unknown shape", outputs);
  if (count >= least && count <= most) return;
  const std::string wanted = least == most        ? counted(least, "input")
                             : most == any_number ? fmt::format("at least {}", counted(least, "input"))
                                                  : fmt::format("{} to {} inputs", least, most);
  throw UnknownSizes(fmt::format("takes {}, not {}", wanted, count), outputs);
}

Inferred like_first_input(const Operands& operands) {
  return {{operands.inputs.empty() ? TensorType{} : fresh(operands.inputs[0])}, operands.attributes.sizes};
}

Inferred matmul(const Operands& operands) {
  if (const auto* given = std::get_if<Matmul>(&operands.attributes.sizes))
    return {{TensorType::dense({checked_product(given->batch, given->m), given->n}, widened(given->input_dtype))},
            *given};
  need_inputs(operands, 2, 3);
  const TensorType& a = operands.inputs[0];
  const TensorType& b = operands.inputs[1];
  const bool batched = b.shape.size() > 2;
  const bool agree = b.shape.size() >= 2 && a.shape.back() == b.shape[b.shape.size() - 2] &&
                     (!batched || (a.shape.size() == b.shape.size() &&
                                   std::equal(b.shape.begin(), b.shape.end() - 2, a.shape.begin())));
  if (!agree)
    throw ShapeError(fmt::format("cannot multiply {} by {}; it takes [..., m, k] and [k, n], or equal leading axes",
                                 describe(a.shape), describe(b.shape)));
  Matmul sizes{.n = b.shape.back(), .k = a.shape.back(), .input_dtype = a.dtype, .weight_dtype = b.dtype};
  sizes.dtype = operands.attributes.dtype.value_or(bits_of(a.dtype) >= bits_of(b.dtype) ? a.dtype : b.dtype);
  sizes.scale_group = operands.attributes.scale_group;
  if (sizes.scale_group > 0 && !is_narrow(b.dtype))
    throw ShapeError(
        fmt::format("has a 'scale_group', but its weight is in {}, which has no scales", name_of(b.dtype)));
  sizes.scale_bytes = scale_bytes_of(b.dtype, sizes.scale_group);
  sizes.batch = b.elements() / (sizes.k * sizes.n);
  sizes.m = a.elements() / (sizes.k * sizes.batch);
  if (operands.inputs.size() == 3 && operands.inputs[2].shape.back() != sizes.n)
    throw ShapeError(fmt::format("has a bias {} for {} columns", describe(operands.inputs[2].shape), sizes.n));
  Shape shape = a.shape;
  shape.back() = sizes.n;
  return {{TensorType::dense(shape, widened(a.dtype))}, sizes};
}

Inferred attention(const Operands& operands) {
  if (const auto* given = std::get_if<Attention>(&operands.attributes.sizes)) {
    const Shape shape{query_tokens(given->sequences), checked_product(given->heads, given->head_dim)};
    return {{TensorType::dense(shape, widened(given->dtype))}, *given};
  }
  need_inputs(operands, 3, any_number);  // the rest, such as a mask or a gradient, add no work
  const Shape& q = operands.inputs[0].shape;
  const Shape& k = operands.inputs[1].shape;
  if (q.size() != 4 || k.size() != 4 || k != operands.inputs[2].shape || q[0] != k[0] || q[3] != k[3] ||
      q[2] % k[2] != 0 || (operands.attributes.causal && q[1] > k[1]))
    throw ShapeError(fmt::format(
        "takes q [batch, q_len, heads, head_dim], and k and v [batch, kv_len, kv_heads, head_dim], not {}, {} and {}",
        describe(q), describe(k), describe(operands.inputs[2].shape)));
  const DType dtype = operands.attributes.dtype.value_or(operands.inputs[0].dtype);
  return {{TensorType::dense(q, widened(dtype))},
          Attention{.sequences = {{q[0], q[1], k[1]}},
                    .heads = q[2],
                    .kv_heads = k[2],
                    .head_dim = q[3],
                    .dtype = dtype,
                    .kv_dtype = operands.inputs[1].dtype,
                    .causal = operands.attributes.causal,
                    .window = operands.attributes.window}};
}

Inferred latent_attention(const Operands& operands) {
  const auto* given = std::get_if<LatentAttention>(&operands.attributes.sizes);
  if (!given) throw UnknownSizes("is not sized by its inputs");
  const Shape shape{query_tokens(given->sequences),
                    checked_product(given->heads, given->absorbed ? given->kv_rank : given->v_dim)};
  return {{TensorType::dense(shape, widened(given->dtype))}, *given};
}

Inferred experts(const Operands& operands) {
  const auto* given = std::get_if<Experts>(&operands.attributes.sizes);
  if (!given) throw UnknownSizes("is not sized by its inputs");
  const bool has_rows = !operands.inputs.empty() && !operands.inputs[0].opaque();
  return {{TensorType::dense(has_rows ? operands.inputs[0].shape : Shape{given->tokens, given->hidden},
                             widened(given->dtype))},
          *given};
}

Inferred exchange(const Operands& operands) { return collective(operands, 1, 1); }
Inferred all_gather(const Operands& operands) { return collective(operands, operands.attributes.group_size, 1); }
Inferred reduce_scatter(const Operands& operands) { return collective(operands, 1, operands.attributes.group_size); }

// A send's output is a token: it takes no memory, and its parts say what the receiver will get.
Inferred send(const Operands& operands) {
  Inferred sent = exchange(operands);
  return {{TensorType{.parts = std::move(sent.outputs)}}, std::move(sent.sizes)};
}

Inferred recv(const Operands& operands) {
  std::vector<TensorType> outputs = operands.inputs.at(0).parts;
  if (outputs.empty()) outputs.emplace_back();
  return {std::move(outputs), Work{}};
}

Inferred fused_matmul(const Operands& operands) {
  Inferred product = matmul(operands);
  product.sizes = FusedMatmul{std::get<Matmul>(product.sizes), {product.outputs[0].bytes()}};
  return product;
}

Inferred made_by_a_rewrite(const Operands& /*operands*/) {
  throw ShapeError(
      "cannot be written by hand; write the matmul and its collective, and set schedule.rewrites.fused_collectives");
}

Inferred pack(const Operands& operands) {
  need_inputs(operands, 1, any_number);
  Bytes bytes;
  for (const TensorType& input : operands.inputs) bytes += fresh(input).bytes();
  TensorType packed = TensorType::dense({bytes.count}, DType::int8);
  std::ranges::transform(operands.inputs, std::back_inserter(packed.parts), fresh);
  return {{packed}, Work{.read = operands.input_bytes, .write = bytes}};
}

Inferred unpack(const Operands& operands) {
  need_inputs(operands, 1, 1);
  const TensorType& packed = operands.inputs[0];
  return {packed.parts.empty() ? std::vector{fresh(packed)} : packed.parts, Work{packed.bytes(), packed.bytes()}};
}

}  // namespace infer
}  // namespace streamsim
