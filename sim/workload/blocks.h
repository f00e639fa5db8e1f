#pragma once

#include "workload/block_builder.h"

namespace streamsim {

// The blocks of a transformer. Each passes on the residual stream and its own result, which the next one adds. So a
// block ends on its collective, and the other part of a split batch can start beside that. A block's first tensors
// are these inputs: the residual, then the result, if there is one to add.

Graph embedding_block(const ModelStep& step, const Batch& batch);
Graph mixer_block(const ModelStep& step, const Batch& batch, Mixer mixer, bool adds_result);
Graph feed_forward_block(const ModelStep& step, const Batch& batch);
Graph head_block(const ModelStep& step, const Batch& batch);

}  // namespace streamsim
