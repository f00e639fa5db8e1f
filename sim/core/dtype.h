#pragma once

// The number formats of tensors, and their sizes.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/units.h"

namespace streamsim {

enum class DType : std::uint8_t { fp32, bf16, fp16, fp8, int8, fp4, int4, int32, int64, boolean };

constexpr std::array<std::string_view, 10> dtype_names{"fp32", "bf16", "fp16",  "fp8",   "int8",
                                                       "fp4",  "int4", "int32", "int64", "bool"};
constexpr auto format_names = std::span(dtype_names).first<7>();  // the rest are for indices and masks
inline constexpr std::array all_dtypes{DType::fp32, DType::bf16, DType::fp16,  DType::fp8,   DType::int8,
                                       DType::fp4,  DType::int4, DType::int32, DType::int64, DType::boolean};

constexpr std::string_view name_of(DType dtype) { return dtype_names.at(static_cast<std::size_t>(dtype)); }

constexpr int bits_of(DType dtype) {
  constexpr std::array bits{32, 16, 16, 8, 8, 4, 4, 32, 64, 8};
  return bits.at(static_cast<std::size_t>(dtype));
}

// Formats under 16 bits are only ever operands: results and running sums are wider.
constexpr bool is_narrow(DType dtype) { return bits_of(dtype) < 16 && dtype != DType::boolean; }
constexpr DType widened(DType dtype) { return is_narrow(dtype) ? DType::bf16 : dtype; }

inline Bytes bytes_of(std::int64_t elements, DType dtype) {
  return {ceil_div(checked_product(elements, bits_of(dtype)), 8)};
}

template <class Value>
struct ByDType {
  std::array<Value, all_dtypes.size()> values{};

  Value& operator[](DType dtype) { return values.at(static_cast<std::size_t>(dtype)); }
  const Value& operator[](DType dtype) const { return values.at(static_cast<std::size_t>(dtype)); }
};

}  // namespace streamsim
