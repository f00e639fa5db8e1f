#pragma once

// Shape inference: from an operator's inputs to its outputs and its sizes.

#include <optional>
#include <stdexcept>
#include <vector>

#include "graph/sizes.h"
#include "graph/tensor.h"

namespace streamsim {

// What an operator is told besides its inputs.
struct Attributes {
  Sizes sizes;                      // given outright, in place of those that the inputs imply
  std::vector<TensorType> outputs;  // likewise, by a builder that knows them
  Shape axes;                       // dims, shape or sizes, as the kind has it
  std::optional<DType> dtype;
  bool has_scalar = false;
  bool causal = true;
  std::int64_t window = 0;
  std::optional<Backend> backend;
  int group_size = 1;
  std::int64_t scale_group = 0;  // of a matmul that its inputs size
  std::optional<double> ops_per_element;
  std::vector<TensorType> stated;  // replace the outputs that the shape rule gives, and leave its sizes alone
};

struct Operands {
  std::vector<TensorType> inputs;
  Attributes attributes;
  std::optional<std::size_t> in_place;
  Bytes input_bytes;  // each distinct tensor once
  double ops_per_element = 0;
};

struct Inferred {
  std::vector<TensorType> outputs;
  Sizes sizes;
};

// The inputs do not suit the operator. what() continues a sentence that starts with the operator's name.
class ShapeError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The inputs are missing or opaque, which only an operator with a time of its own can afford.
class UnknownSizes : public ShapeError {
 public:
  explicit UnknownSizes(const std::string& cause, std::size_t output_count = 1)
      : ShapeError(cause), outputs(output_count) {}
  std::size_t outputs;
};

// The shape rules that the table of kinds names.
namespace infer {

Inferred like_first_input(const Operands& operands);
Inferred matmul(const Operands& operands);
Inferred attention(const Operands& operands);
Inferred latent_attention(const Operands& operands);
Inferred experts(const Operands& operands);

Inferred exchange(const Operands& operands);
Inferred all_gather(const Operands& operands);
Inferred reduce_scatter(const Operands& operands);
Inferred send(const Operands& operands);
Inferred recv(const Operands& operands);
Inferred fused_matmul(const Operands& operands);
Inferred made_by_a_rewrite(const Operands& operands);
Inferred pack(const Operands& operands);
Inferred unpack(const Operands& operands);

Inferred pointwise(const Operands& operands);
Inferred unary(const Operands& operands);
Inferred binary(const Operands& operands);
Inferred cast(const Operands& operands);
Inferred copy(const Operands& operands);
Inferred concat(const Operands& operands);
Inferred with_parameters(const Operands& operands);
Inferred each_input(const Operands& operands);
Inferred embedding(const Operands& operands);
Inferred scatter_add(const Operands& operands);
Inferred cache_write(const Operands& operands);
Inferred reduction(const Operands& operands);

Inferred transpose(const Operands& operands);
Inferred reshape(const Operands& operands);
Inferred split(const Operands& operands);
Inferred view(const Operands& operands);

bool table_comes_first(const TensorType& second_input);  // an embedding takes its inputs either way round

// Throws unless there are `least` to `most` inputs, all with shapes.
void need_inputs(const Operands& operands, std::size_t least, std::size_t most, std::size_t outputs = 1);
constexpr std::size_t any_number = 1'000'000;

}  // namespace infer
}  // namespace streamsim
