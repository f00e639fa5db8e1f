#pragma once

// The type of a tensor: its shape, strides and format.

#include <cstdint>
#include <string>
#include <vector>

#include "core/dtype.h"

namespace streamsim {

using Shape = std::vector<std::int64_t>;

std::int64_t element_count(const Shape& shape);
Shape row_major_strides(const Shape& shape);
std::string describe(const Shape& shape);

struct TensorType {
  Shape shape;  // empty for an opaque tensor, such as the output of an operator that has only a time
  Shape strides;
  DType dtype = DType::bf16;
  std::vector<TensorType> parts;  // what a packed buffer holds
  Shape moduli;                   // empty, or for each axis the index at which it starts over; 0 for never

  static TensorType dense(Shape shape, DType dtype);

  bool opaque() const { return shape.empty(); }
  std::int64_t elements() const { return opaque() ? 0 : element_count(shape); }
  std::int64_t stored_length(std::size_t axis) const;  // what repeats along an axis is stored once
  Bytes bytes() const;
};

}  // namespace streamsim
