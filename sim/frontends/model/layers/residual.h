#pragma once

#include "frontends/model/block_builder.h"

// The residual stream, and how its rows are dealt to groups of other widths. It holds all the tokens of a
// tensor-parallel group on each of its ranks or, with sequence parallelism, a slice on each.
namespace streamsim {

std::int64_t residual_rows(const BlockBuilder& block);
std::int64_t residual_width(const BlockBuilder& block);
std::int64_t rows_for_group(const BlockBuilder& block, int ranks);  // the tokens of that many neighbouring ranks

struct Entry {
  TensorId residual;
  TensorId normed;
};

// A block hands on the residual and its own results, and the next one adds them up. So a block can end on its
// collective, and another part of the batch can start beside that.
TensorId sum_carried(BlockBuilder& block, const std::string& name);
Entry enter(BlockBuilder& block, const std::string& name);

// The two ends of a tensor-parallel region over `ranks` neighbours. The first gives each of them the rows of all, and
// the second sums their partial results back into the layout of the residual stream.
TensorId gather_input(BlockBuilder& block, const std::string& name, TensorId input, int ranks);
TensorId reduce_output(BlockBuilder& block, const std::string& name, TensorId partial, int ranks);

}  // namespace streamsim
