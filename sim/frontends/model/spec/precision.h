#pragma once

#include <cstdint>

#include "core/dtype.h"

namespace streamsim {

// Formats of the linear layers and the cache. Embeddings, norms, routers, the head and the residual stream stay in
// base(). Where `weights` is narrower than `activations`, the format is weight-only.
struct Precision {
  DType weights = DType::bf16;
  DType activations = DType::bf16;
  DType kv_cache = DType::bf16;
  bool experts_only = false;     // only routed experts take `weights` and `activations`
  std::int64_t scale_group = 0;  // narrow weights that share a scale; 0 for the format's usual number

  DType base() const { return widened(activations); }
};

}  // namespace streamsim
