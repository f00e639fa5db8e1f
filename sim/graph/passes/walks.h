#pragma once

#include <optional>

#include "graph/passes/loop_nest.h"

// Whether two accesses go through a buffer alike, or can be made to.
namespace streamsim {

// The coarsest loops that both can be cut into, and the same walk over finer loops. Empty where there is none.
std::optional<Shape> common_loops(const Shape& a, const Shape& b);
std::optional<Terms> cut_into(const Terms& terms, const Shape& loops);

// Contiguous loops as one.
Terms merged(const Terms& terms);

// The two visit the same elements in the same order. In a kernel that folds `reduced` steps into each result, an access
// that stands still for those steps counts as one without them.
bool same_walk(const Access& a, const Access& b, std::int64_t reduced);

// The order of its loops in which `moved` would walk as `fixed` does, if one may exist.
std::optional<Permutation> order_to_match(const Access& moved, const Access& fixed, std::int64_t reduced);

}  // namespace streamsim
