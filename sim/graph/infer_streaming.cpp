// Shape rules for the operators that stream through their operands, and for views.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "graph/inference.h"

namespace streamsim::infer {
namespace {

Inferred streamed(const Operands& operands, std::vector<TensorType> outputs, std::int64_t elements) {
  Work work{.read = operands.input_bytes};
  for (const TensorType& output : outputs) work.write += output.bytes();
  const DType dtype = (operands.inputs.empty() ? outputs : operands.inputs)[0].dtype;
  work.vector_ops[widened(dtype)] = operands.ops_per_element * static_cast<double>(elements);
  return {std::move(outputs), work};
}

Inferred streamed(const Operands& operands, const TensorType& output) {
  return streamed(operands, {output}, output.elements());
}

// Dense, with its axes nested as the model's are.
TensorType laid_out_like(const TensorType& model, DType dtype) {
  TensorType result = TensorType::dense(model.shape, dtype);
  if (std::ranges::count(model.strides, 0) > 0) return result;
  std::vector<std::size_t> inner_first(model.shape.size());
  std::iota(inner_first.rbegin(), inner_first.rend(), 0);
  std::ranges::stable_sort(inner_first, {}, [&](std::size_t axis) { return model.strides[axis]; });
  std::int64_t stride = 1;
  for (const std::size_t axis : inner_first) {
    result.strides[axis] = stride;
    stride = checked_product(stride, model.shape[axis]);
  }
  return result;
}

Shape broadcast(Shape a, Shape b) {
  const std::string refusal = fmt::format("cannot broadcast {} with {}", describe(a), describe(b));
  if (a.size() < b.size()) std::swap(a, b);
  b.insert(b.begin(), a.size() - b.size(), 1);
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1) throw ShapeError(refusal);
    a[axis] = std::max(a[axis], b[axis]);
  }
  return a;
}

// Negative axes count from the end.
Shape distinct_axes(const Shape& written, const Shape& shape) {
  Shape axes;
  for (const std::int64_t each : written) {
    const std::int64_t axis = each < 0 ? each + std::ssize(shape) : each;
    if (axis < 0 || axis >= std::ssize(shape) || std::ranges::count(axes, axis) > 0)
      throw ShapeError(
          fmt::format("has dims {}, which are not distinct axes of {}", describe(written), describe(shape)));
    axes.push_back(axis);
  }
  return axes;
}

// Whether each run of old axes that the new shape merges or cuts is contiguous; if so, the new strides.
std::optional<Shape> viewed_strides(const TensorType& input, const Shape& shape) {
  Shape strides(shape.size(), 1);
  auto view_axis = std::ssize(shape) - 1;
  std::int64_t run_elements = 1;
  std::int64_t view_elements = 1;
  std::int64_t run_stride = input.strides.back();
  for (auto axis = std::ssize(input.shape) - 1; axis >= 0; --axis) {
    run_elements *= input.shape[axis];
    const bool run_goes_on = axis > 0 && (input.shape[axis - 1] == 1 ||
                                          input.strides[axis - 1] == checked_product(run_elements, run_stride));
    if (run_goes_on) continue;
    for (; view_axis >= 0 && (view_elements < run_elements || shape[view_axis] == 1); --view_axis) {
      strides[view_axis] = checked_product(view_elements, run_stride);
      view_elements *= shape[view_axis];
    }
    if (view_elements != run_elements) return std::nullopt;
    if (axis > 0) run_stride = input.strides[axis - 1];
    run_elements = view_elements = 1;
  }
  return strides;
}

// A broadcast axis merged with the axis inside it makes one that starts over, as a repeat does.
std::optional<TensorType> repeated_view(const TensorType& input, const Shape& shape) {
  if (!input.moduli.empty()) return {};
  TensorType view{.shape = shape, .dtype = input.dtype};
  std::size_t axis = 0;
  for (const std::int64_t length : shape) {
    const bool repeats = axis + 1 < input.shape.size() && input.shape[axis] != length && input.strides[axis] == 0 &&
                         input.shape[axis] * input.shape[axis + 1] == length;
    if (repeats) ++axis;
    if (!repeats && (axis == input.shape.size() || input.shape[axis] != length)) return {};
    view.moduli.push_back(repeats ? input.shape[axis] : 0);
    view.strides.push_back(input.strides[axis++]);
  }
  return view;
}

}  // namespace

// With stated outputs its inputs may be any, or none, as for a kernel that fills a tensor.
Inferred pointwise(const Operands& operands) {
  const std::vector<TensorType>& stated = operands.attributes.stated;
  if (stated.empty()) return operands.inputs.size() == 1 ? unary(operands) : binary(operands);
  need_inputs(operands, 0, any_number, stated.size());
  return streamed(operands, stated, stated[0].elements());
}

Inferred unary(const Operands& operands) {
  need_inputs(operands, 1, 1);
  return with_parameters(operands);
}

Inferred with_parameters(const Operands& operands) {
  need_inputs(operands, 1, 3);
  return streamed(operands, laid_out_like(operands.inputs[0], operands.inputs[0].dtype));
}

Inferred binary(const Operands& operands) {
  need_inputs(operands, operands.attributes.has_scalar ? 1 : 2, any_number);
  Shape shape;
  for (const TensorType& input : operands.inputs) shape = broadcast(shape, input.shape);
  // As in PyTorch, a one-element operand does not widen the result.
  const auto precedence = [](const TensorType& type) { return std::pair(type.elements() > 1, bits_of(type.dtype)); };
  const DType dtype = std::ranges::max_element(operands.inputs, {}, precedence)->dtype;
  const auto whole = std::ranges::find(operands.inputs, shape, &TensorType::shape);
  return streamed(operands,
                  whole == operands.inputs.end() ? TensorType::dense(shape, dtype) : laid_out_like(*whole, dtype));
}

Inferred cast(const Operands& operands) {
  need_inputs(operands, 1, 1);
  if (!operands.attributes.dtype) throw UnknownSizes("needs a dtype to convert to");
  return streamed(operands, laid_out_like(operands.inputs[0], *operands.attributes.dtype));
}

Inferred copy(const Operands& operands) {
  need_inputs(operands, 1, 1);
  return streamed(operands, TensorType::dense(operands.inputs[0].shape, operands.inputs[0].dtype));
}

Inferred concat(const Operands& operands) {
  need_inputs(operands, 1, any_number);
  const Shape& first = operands.inputs[0].shape;
  if (operands.attributes.axes.size() > 1) throw ShapeError("joins on one axis, so dims takes one number");
  const auto axis = distinct_axes(operands.attributes.axes.empty() ? Shape{-1} : operands.attributes.axes, first)[0];
  Shape shape = first;
  shape[axis] = 0;
  for (const TensorType& input : operands.inputs) {
    Shape expected = first;
    if (input.shape.size() == first.size()) expected[axis] = input.shape[axis];
    if (input.shape != expected)
      throw ShapeError(fmt::format("cannot join {} and {} on axis {}", describe(first), describe(input.shape), axis));
    shape[axis] = checked_sum(shape[axis], input.shape[axis]);
  }
  return streamed(operands, TensorType::dense(shape, operands.inputs[0].dtype));
}

Inferred each_input(const Operands& operands) {
  need_inputs(operands, 1, any_number, std::max<std::size_t>(1, operands.inputs.size()));
  std::vector<TensorType> outputs;
  std::int64_t elements = 0;
  for (const TensorType& input : operands.inputs) {
    outputs.push_back(laid_out_like(input, input.dtype));
    elements = checked_sum(elements, input.elements());
  }
  return streamed(operands, std::move(outputs), elements);
}

bool table_comes_first(const TensorType& second_input) {
  return second_input.dtype == DType::int32 || second_input.dtype == DType::int64 || second_input.shape.size() != 2;
}

Inferred embedding(const Operands& operands) {
  need_inputs(operands, 2, 2);
  const bool table_first = table_comes_first(operands.inputs[1]);
  const TensorType& indices = operands.inputs[table_first ? 1 : 0];
  const TensorType& table = operands.inputs[table_first ? 0 : 1];
  if (table.shape.size() != 2) throw ShapeError("takes indices and a table of [rows, width]");
  Shape shape = indices.shape;
  shape.push_back(table.shape[1]);
  const TensorType rows = TensorType::dense(shape, table.dtype);
  return {{rows}, Work{.read = indices.bytes() + std::min(rows.bytes(), table.bytes()), .write = rows.bytes()}};
}

Inferred scatter_add(const Operands& operands) {
  need_inputs(operands, 3, 3);
  const TensorType& indices = operands.inputs[0];
  const TensorType& rows = operands.inputs[1];
  const TensorType& table = operands.inputs[2];
  Shape expected = indices.shape;
  expected.push_back(table.shape.back());
  if (table.shape.size() != 2 || rows.shape != expected || operands.in_place != 2)
    throw ShapeError("takes indices, a row for each index, and a table of [rows, width], which is its in_place");
  Work work{.read = indices.bytes() + rows.bytes(),
            .update = std::min(bytes_of(rows.elements(), table.dtype), table.bytes())};
  work.vector_ops[widened(table.dtype)] = static_cast<double>(rows.elements());
  return {{table}, work};
}

Inferred cache_write(const Operands& operands) {
  need_inputs(operands, operands.in_place ? 2 : 1, any_number);
  const TensorType& cache = operands.inputs[operands.in_place.value_or(0)];
  Work work;
  std::int64_t elements = 0;
  for (std::size_t i = 0; i < operands.inputs.size(); ++i) {
    if (operands.in_place == i) continue;
    work.read += operands.inputs[i].bytes();
    elements = checked_sum(elements, operands.inputs[i].elements());
  }
  work.write = bytes_of(elements, cache.dtype);
  return {{operands.in_place ? cache : TensorType::dense({elements}, cache.dtype)}, work};
}

Inferred reduction(const Operands& operands) {
  need_inputs(operands, 1, 1);
  const TensorType& input = operands.inputs[0];
  const Shape reduced = distinct_axes(operands.attributes.axes, input.shape);
  Shape kept;
  for (std::int64_t axis = 0; axis < std::ssize(input.shape) && !reduced.empty(); ++axis)
    if (std::ranges::count(reduced, axis) == 0) kept.push_back(input.shape[axis]);
  if (kept.empty()) kept.push_back(1);
  return streamed(operands, {TensorType::dense(kept, input.dtype)}, input.elements());
}

Inferred transpose(const Operands& operands) {
  need_inputs(operands, 1, 1);
  const TensorType& input = operands.inputs[0];
  Shape order = distinct_axes(operands.attributes.axes, input.shape);
  if (order.empty())
    for (auto axis = std::ssize(input.shape); axis > 0; --axis) order.push_back(axis - 1);
  if (order.size() != input.shape.size())
    throw ShapeError(fmt::format("has dims {}, which is no permutation of the axes of {}",
                                 describe(operands.attributes.axes), describe(input.shape)));
  TensorType view{.dtype = input.dtype};
  for (const std::int64_t axis : order) {
    view.shape.push_back(input.shape[axis]);
    view.strides.push_back(input.strides[axis]);
    if (!input.moduli.empty()) view.moduli.push_back(input.moduli[axis]);
  }
  return {{view}, Work{}};
}

Inferred reshape(const Operands& operands) {
  need_inputs(operands, 1, 1);
  const TensorType& input = operands.inputs[0];
  Shape shape = operands.attributes.axes;
  if (std::ranges::count(shape, -1) == 1 && element_count(shape) < 0)
    *std::ranges::find(shape, -1) = input.elements() / -element_count(shape);
  if (shape.empty() || std::ranges::min(shape) < 1 || element_count(shape) != input.elements())
    throw ShapeError(
        fmt::format("cannot view {} as shape {}", describe(input.shape), describe(operands.attributes.axes)));
  const std::optional<Shape> strides = input.moduli.empty() ? viewed_strides(input, shape) : std::nullopt;
  if (const std::optional<TensorType> view = strides ? std::nullopt : repeated_view(input, shape))
    return {{*view}, Work{}};
  if (!strides) throw ShapeError("merges axes that are not contiguous, which no view can do; put a copy before it");
  return {{{shape, *strides, input.dtype}}, Work{}};
}

Inferred split(const Operands& operands) {
  const Shape& sizes = operands.attributes.axes;
  need_inputs(operands, 1, 1, std::max<std::size_t>(1, sizes.size()));
  const TensorType& input = operands.inputs[0];
  if (sizes.empty() || std::ranges::min(sizes) < 1 ||
      std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0}) != input.shape.back())
    throw ShapeError(fmt::format("has sizes {}, which do not add up to the last axis of {}", describe(sizes),
                                 describe(input.shape)));
  Inferred result{.sizes = Work{}};
  for (const std::int64_t size : sizes) {
    result.outputs.push_back({input.shape, input.strides, input.dtype, {}, input.moduli});
    result.outputs.back().shape.back() = size;
  }
  return result;
}

// Of no input, it is memory that nothing has written yet.
Inferred view(const Operands& operands) {
  need_inputs(operands, 0, 1);
  if (operands.attributes.stated.empty()) throw ShapeError("needs 'outputs', with the shape of the view");
  return {operands.attributes.stated, Work{}};
}

}  // namespace streamsim::infer
