#include "cost/kernels/attention_parameters.h"

namespace streamsim {

AttentionKernel prefill::kernel_for(const AttentionShape& shape, const Fit& fit) {
  // No measured prefill has cached keys to split, so those splits are a typical decode kernel's.
  const Fit splitting(decode::parameters, {});
  return {.launch = fit[launch],
          .tile_rows = 128,
          .least_rows = fit[least_rows],
          .padding = fit[padding],
          .block = fit[block],
          .matrix = fit.curve(is_narrow(shape.dtype) ? narrow_matrix : matrix, shape.head_width, 64, 256),
          .lone = fit[lone],
          .split_keys = splitting[decode::split_keys],
          .most_splits = splitting[decode::splits],
          .merge = splitting[decode::merge],
          .memory = fit[memory],
          .cache = fit[cache],
          .cache_share = fit[cache_share],
          .overlap = fit[overlap],
          .rope = fit[rope]};
}

AttentionKernel decode::kernel_for(const AttentionShape& shape, const Fit& fit) {
  const bool narrow = is_narrow(shape.kv_dtype);
  const double setup = narrow ? fit[narrow_block] : 1;
  const double width = shape.head_width / 128;
  return {.launch = fit[launch],
          .packs_heads = true,
          .tile_rows = 64,
          .least_rows = fit[least_rows],
          .padding = fit[padding],
          .block = fit[block] * setup,
          .row = fit[row] * setup * width,
          .matrix = fit[narrow ? narrow_matrix : matrix],
          .key = fit[key] * (narrow ? fit[narrow_key] : 1) * width,
          .split_keys = fit[split_keys],
          .most_splits = fit[narrow ? narrow_splits : splits],
          .merge = fit[merge],
          .memory = fit[memory],
          .cache = fit[cache],
          .cache_share = fit[cache_share],
          .overlap = fit[overlap]};
}

}  // namespace streamsim
