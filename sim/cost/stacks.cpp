#include "cost/stacks.h"

#include <algorithm>

#include "core/overloaded.h"

namespace streamsim {
namespace {

template <class Product>
KernelFormat format_of_product(const Product& product) {
  using enum KernelFormat;
  const DType weights = product.weight_dtype;
  if (!is_narrow(weights)) return bf16;
  if (!is_narrow(product.dtype)) return bits_of(weights) == 8 ? w8a16 : weights == DType::fp4 ? w4a16_fp4 : w4a16_int4;
  if (bits_of(weights) < bits_of(product.dtype)) return w4a8;
  if (bits_of(product.dtype) == 4) return fp4;
  if (product.dtype == DType::int8) return int8;
  return product.scale_group > 0 ? fp8_block : fp8;
}

// The formats whose kernels are built most like this one's, the nearest first.
std::span<const KernelFormat> similar_formats(std::string_view stack, const Device& device, KernelFormat format) {
  using enum KernelFormat;
  static constexpr std::array eight_bits{fp8, fp8_block, bf16};
  static constexpr std::array mxfp4{w4a8};
  static constexpr std::array widened_first{w4a16_int4};
  // Without fp4 in its tensor cores, a device widens such weights in the kernel, as it does int4.
  if (format == w4a16_fp4) return device.multiplies(DType::fp4) ? mxfp4 : widened_first;
  if (stack != reference_stack && (format == fp8 || format == int8 || format == fp8_block)) return eight_bits;
  return {};
}

// The first match in the tables that may hold factors for the device, the nearest table first.
StackChoice nearest_table(const Stack& stack, const Device& device, const auto& matches) {
  const auto find_in = [&](const Stacks* table) -> const StackKernels* {
    if (table == nullptr) return nullptr;
    const auto found = std::ranges::find_if(*table, matches);
    return found == table->end() ? nullptr : &*found;
  };
  for (const Device* each = &device; each != nullptr; each = each->like.get())
    if (const StackKernels* found = find_in(each->stacks.get()))
      return {found, each == &device ? StackChoice::device : StackChoice::like};
  const StackKernels* found = find_in(stack.pooled);
  return {found, found ? StackChoice::pooled : StackChoice::none};
}

}  // namespace

// A decode kernel is chosen by its cache, and a prefill kernel by its arithmetic.
KernelFormat format_of(const KernelModel& model, const Sizes& sizes) {
  const bool decodes = &model == &decode_attention_model || &model == &decode_latent_model;
  const auto of_attention = [&](const auto& attention) {
    return is_narrow(decodes ? attention.kv_dtype : attention.dtype) ? KernelFormat::fp8 : KernelFormat::bf16;
  };
  return std::visit(Overloaded{[](const Matmul& matmul) { return format_of_product(matmul); },
                               [](const FusedMatmul& fused) { return format_of_product(fused.matmul); },
                               [](const Experts& experts) { return format_of_product(experts); },
                               [&](const Attention& attention) { return of_attention(attention); },
                               [&](const LatentAttention& attention) { return of_attention(attention); },
                               [](const auto&) { return KernelFormat::bf16; }},
                    sizes);
}

StackChoice choose_kernels(const Stack& stack, const Device& device, const KernelModel& model, KernelFormat format) {
  if (stack.name.empty() || model.by_stack.empty()) return {};
  const auto in_format = [&](KernelFormat wanted) {
    const bool borrows = &model == &experts_model && wanted == KernelFormat::w4a16_int4 && !stack.int4_experts.empty();
    const std::string& name = borrows ? stack.int4_experts : stack.name;
    StackChoice choice = nearest_table(stack, device, [&](const StackKernels& each) {
      return each.format == wanted && each.model == model.name && each.stack == name;
    });
    choice.is_exact = choice.kernels != nullptr && wanted == format;
    return choice;
  };
  StackChoice choice = in_format(format);
  for (const KernelFormat similar : similar_formats(stack.name, device, format))
    if (choice.kernels == nullptr) choice = in_format(similar);
  return choice.kernels != nullptr && !choice.kernels->served && stack.runs_a_model ? StackChoice{} : choice;
}

StackChoice choose_kernels(const KernelModel& model, const Query& query) {
  if (query.stack == nullptr) return {};
  return choose_kernels(*query.stack, query.device, model, format_of(model, query.op.sizes));
}

bool knows(const Stack& stack, const Device& device) {
  const auto is_its = [&](const StackKernels& each) { return each.stack == stack.name; };
  return stack.name == reference_stack || nearest_table(stack, device, is_its).kernels != nullptr;
}

std::vector<double> with_factors(const KernelModel& model, std::vector<double> values,
                                 std::span<const double> factors) {
  std::size_t at = 0;
  for (const Parameter& parameter : model.parameters)
    for (int knot = 0; knot < parameter.knots; ++knot, ++at)
      values[at] = std::clamp(values[at] * factors[at], parameter.least, parameter.most);
  return values;
}

std::vector<double> values_for(const KernelModel& model, const Query& query) {
  const StackKernels* kernels = choose_kernels(model, query).kernels;
  return kernels ? with_factors(model, model.values_on(query.device), kernels->factors) : model.values_on(query.device);
}

}  // namespace streamsim
