#include "graph/tensor.h"

#include <algorithm>

#include "core/text.h"

namespace streamsim {

std::int64_t element_count(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t length : shape) count = checked_product(count, length);
  return count;
}

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = checked_product(strides[axis - 1], shape[axis - 1]);
  return strides;
}

std::string describe(const Shape& shape) {
  Words lengths;
  for (const std::int64_t length : shape) lengths.push_back(std::to_string(length));
  return "[" + join(lengths) + "]";
}

TensorType TensorType::dense(Shape shape, DType dtype) {
  Shape strides = row_major_strides(shape);
  return {std::move(shape), std::move(strides), dtype};
}

std::int64_t TensorType::stored_length(std::size_t axis) const {
  if (strides[axis] == 0) return 1;
  return moduli.empty() || moduli[axis] == 0 ? shape[axis] : std::min(moduli[axis], shape[axis]);
}

Bytes TensorType::bytes() const {
  std::int64_t stored = opaque() ? 0 : 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) stored = checked_product(stored, stored_length(axis));
  return bytes_of(stored, dtype);
}

}  // namespace streamsim
