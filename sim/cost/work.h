#pragma once

// The bytes and operations that follow from the sizes of an operator, on any device.

#include "graph/graph.h"

namespace streamsim {

// Query-key pairs that one head scores, and cached tokens that it reads, in one sequence. A window of 0 is none.
double attended_pairs(const Sequences& sequence, bool causal, std::int64_t window);
std::int64_t keys_read(const Sequences& sequence, std::int64_t window);

Work work_of(const Matmul& matmul);
Work work_of(const Attention& attention);
Work work_of(const LatentAttention& attention);
Work work_of(const Experts& experts);
Work work_of(OpKind kind, const Transfer& transfer, int ranks);

// Empty where the operator's sizes are unknown.
std::optional<Work> work_of(const Operator& op, int ranks);

// The share of its bytes that a rank sends, and the steps that it takes, in a ring.
double ring_share(OpKind kind, int ranks);
int ring_steps(OpKind kind, int ranks);

}  // namespace streamsim
