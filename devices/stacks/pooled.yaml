# Written by 'streamsim calibrate --pool'. Each error is on a chip that the fit did not see.
stacks:
  sglang:
    matmul:
      bf16: {error: 0.111, launch: [0.963, 0.967, 0.976, 1.01, 1, 0.971], memory: [1, 1, 0.973], weight_cache: 0.726, tile_load: 1.36, tile_store: 1.12, split: 1.37, by_rows: [0.964, 0.961, 1, 0.992, 1.03, 1.04], by_columns: [1.05, 0.972, 0.969]}
      fp8: {error: 0.212, launch: [0.99, 0.925, 0.851, 0.791, 0.77, 0.822], memory: [0.962, 1, 0.989], weight_cache: 0.901, tile_load: 1.42, tile_store: 1.26, split: 12.3, by_rows: [1.53, 1.56, 1.44, 1.07, 0.847, 0.831], by_columns: [1.61, 1.36, 1.2], quantise_launch: 0.297, quantise_rate: 0.871, quantise_passes: 0.727}
      fp8_block: {error: 0.376, launch: [0.882, 0.863, 0.873, 0.922, 1.09, 1.27], memory: [0.918, 0.986, 1.01], weight_cache: 1.03, tile_load: 1.48, tile_store: 0.903, split: 1.15, by_rows: [1.11, 1.13, 1.1, 1.09, 0.984, 0.924], by_columns: [1.08, 1.11, 1.14], quantise_launch: 0.872, quantise_rate: 1.43, quantise_passes: 0.961}
      fp4: {error: 0.217, launch: [0.914, 0.9, 0.817, 0.825, 0.893, 0.949], memory: [0.734, 0.864, 0.882], weight_cache: 0.79, tile_load: 1.73, tile_store: 0.93, split: 5.35, by_rows: [1.58, 1.56, 1.35, 1.03, 0.878, 0.831], by_columns: [1.58, 1.39, 1.16], quantise_launch: 0.291, quantise_rate: 0.515, quantise_passes: 0.492}
    prefill_attention:
      bf16: {error: 0.333, launch: 0.675, block: 0.679, least_rows: 1.29, padding: 0.399, matrix: [1.2, 1, 0.981], lone: 0.661, overlap: 1.12, memory: 1.09, cache: 0.954, rope: 0.437}
      fp8: {error: 0.356, launch: 0.706, block: 0.722, least_rows: 1.29, padding: 0.38, narrow_matrix: [1.39, 1.04, 2.22], lone: 0.797, overlap: 1.28, memory: 1.04, cache: 1.09, rope: 0.495}
    decode_attention:
      bf16: {error: 0.191, launch: 0.776, block: 1.03, row: 0.773, least_rows: 1.4, padding: 0.522, key: 0.85, split_keys: 1.03, splits: 0.771, merge: 1.05, overlap: 1.08, memory: 0.978, cache: 1.22, cache_share: 0.954, ungrouped_launch: 1.12, ungrouped_block: 1.47, ungrouped_key: 0.932, ungrouped_splits: 0.942}
      fp8: {error: 0.412, launch: 0.926, block: 0.725, row: 0.716, least_rows: 2.75, padding: 1.13, narrow_matrix: 0.898, key: 0.858, split_keys: 0.706, narrow_splits: 1.43, merge: 1.53, overlap: 1.74, memory: 0.99, cache: 1.36, cache_share: 0.76, ungrouped_launch: 0.965, ungrouped_block: 0.79, ungrouped_key: 0.966}
    experts:
      bf16: {error: 0.453, launch: [1.3, 1.78, 2.49, 2.99], expert_setup: 0.799, selection: 1.29, matrix: 0.586, tile_rows: 0.497, tile_ends: 1.3, first_tile: 0.602, memory: [1, 0.748, 0.712, 0.69], weight_cache: 1.05, row_passes: 1.85, inner_passes: 1.12, token_passes: 1.24, foreign_rows: 1.31}
      fp8_block: {error: 0.242, launch: [0.941, 1.07, 1.3, 1.43], expert_setup: 0.935, selection: 1.34, matrix: 0.494, tile_rows: 0.745, tile_ends: 1.17, first_tile: 1.98, memory: [1.03, 1.03, 1.05, 1.07], weight_cache: 1.07, row_passes: 1.92, inner_passes: 1.09, token_passes: 1.63, foreign_rows: 1.39}
      fp4: {launch: [0.454, 0.421, 0.338, 0.335], expert_setup: 2.83, selection: 0.715, matrix: 0.794, tile_ends: 3.21, first_tile: 0.606, memory: [0.897, 0.883, 0.879, 0.854], weight_cache: 0.922, row_passes: 1.1, inner_passes: 0.859, token_passes: 0.678, foreign_rows: 0.852}
      w4a16_int4: {error: 0.786, launch: [1.29, 1.71, 2.72, 2.7], expert_setup: 0.902, selection: 1.11, matrix: 0.314, tile_rows: 0.646, tile_ends: 10.6, first_tile: 0.544, memory: [0.835, 0.801, 0.838, 0.859], weight_cache: 0.842, row_passes: 1.29, inner_passes: 1.05, token_passes: 1.11, foreign_rows: 2.78}
  trtllm:
    matmul:
      fp8_block: {error: 0.227, launch: [0.891, 0.874, 0.83, 0.804, 0.871, 0.98], memory: [1.04, 1.04, 1.01], weight_cache: 1.05, tile_load: 1.47, tile_store: 1.35, split: 4.68, by_rows: [1.14, 1.15, 1.18, 1.09, 1.08, 1.08], by_columns: [1.42, 1.31, 1.06], quantise_launch: 0.288, quantise_rate: 0.619, quantise_passes: 0.669}
      fp4: {error: 0.253, launch: [1.1, 1.11, 1.18, 1.77, 2.94, 3.17], memory: [0.796, 0.961, 0.944], weight_cache: 0.702, tile_load: 1.18, tile_store: 1.09, split: 1.67, by_rows: [1.22, 1.22, 1.1, 0.955, 0.898, 0.956], by_columns: [1.09, 1.08, 1.13], quantise_launch: 0.367, quantise_rate: 0.776, quantise_passes: 0.571}
    experts:
      fp8_block: {error: 0.340, launch: [0.722, 0.674, 0.656, 0.675], expert_setup: 1.37, selection: 0.952, matrix: 0.542, tile_rows: 2.75, tile_ends: 0.944, first_tile: 1.65, memory: [1.05, 1.05, 0.935, 0.87], weight_cache: 0.918, row_passes: 1.45, inner_passes: 1.03, token_passes: 3.36, foreign_rows: 1.08}
      fp4: {error: 0.524, launch: [0.564, 0.588, 0.652, 0.692], expert_setup: 0.837, selection: 1.24, matrix: 0.925, tile_rows: 2.76, tile_ends: 0.862, first_tile: 4.22, memory: [1.04, 1, 1.05, 1.07], weight_cache: 0.713, row_passes: 0.587, inner_passes: 0.986, token_passes: 1.26, foreign_rows: 1.01}
      w4a8: {error: 0.438, launch: [0.568, 0.601, 0.695, 0.718], expert_setup: 0.8, selection: 0.858, matrix: 1.25, tile_rows: 1.04, tile_ends: 0.758, first_tile: 4, memory: [1.02, 0.916, 0.803, 0.766], weight_cache: 0.502, row_passes: 0.737, inner_passes: 0.856, token_passes: 1.11, foreign_rows: 0.955}
  vllm:
    matmul:
      bf16: {error: 0.106, launch: [0.96, 0.962, 0.947, 0.937, 0.912, 0.892], memory: [1, 1.01, 1.02], weight_cache: 0.744, tile_load: 1.36, tile_store: 1.08, split: 1.42, by_rows: [1.01, 1.01, 1, 0.954, 0.98, 1.01], by_columns: [1.01, 0.993, 0.965]}
      fp8: {error: 0.360, launch: [0.91, 0.865, 0.802, 0.75, 0.76, 0.806], memory: [1.03, 1.09, 1.12], weight_cache: 0.95, tile_load: 1.35, tile_store: 1.28, split: 6.81, by_rows: [1.45, 1.49, 1.45, 1.15, 0.884, 0.785], by_columns: [1.51, 1.34, 1.23], quantise_launch: 0.284, quantise_rate: 1.07, quantise_passes: 0.575}
      fp8_block: {error: 0.384, launch: [1.07, 1.08, 1.05, 0.991, 0.979, 1], memory: [1.01, 1.06, 1.07], weight_cache: 0.98, tile_load: 2, tile_store: 1.24, split: 12.1, by_rows: [1.85, 1.93, 1.72, 1.18, 0.863, 0.782], by_columns: [2.21, 1.79, 1.25], quantise_launch: 0.578, quantise_rate: 1.28, quantise_passes: 0.706}
      fp4: {error: 0.270, launch: [1, 1, 0.922, 0.832, 0.818, 0.868], memory: [0.813, 0.917, 0.887], weight_cache: 0.896, tile_load: 1.8, tile_store: 0.85, split: 5.17, by_rows: [1.78, 1.78, 1.39, 0.98, 0.774, 0.79], by_columns: [1.52, 1.37, 1.29], quantise_launch: 0.299, quantise_rate: 0.409, quantise_passes: 0.579}
    prefill_attention:
      bf16: {error: 0.142, launch: 0.616, block: 0.765, least_rows: 0.864, padding: 0.585, matrix: [1.18, 1.25, 1.43], lone: 1.22, overlap: 1.36, cache: 1.03, rope: 0.309}
    decode_attention:
      bf16: {error: 0.510, launch: 0.589, block: 1.29, row: 0.877, least_rows: 1.52, padding: 0.525, key: 0.801, split_keys: 1.37, splits: 0.957, merge: 1.19, overlap: 1.36, memory: 0.954, cache: 1.22, cache_share: 1.18, ungrouped_launch: 1.12, ungrouped_block: 1.28, ungrouped_key: 1.06, ungrouped_splits: 0.933}
      fp8: {error: 0.653, launch: 0.493, block: 1.07, row: 0.57, least_rows: 2.17, padding: 1.6, narrow_matrix: 0.823, key: 0.3, split_keys: 0.568, narrow_splits: 2.32, merge: 1.67, overlap: 0.964, memory: 0.991, cache: 1.16, cache_share: 1.06, ungrouped_launch: 1.05, ungrouped_block: 0.964, ungrouped_key: 0.994, ungrouped_splits: 0.995}
    experts:
      bf16: {error: 0.230, launch: [1.12, 1.43, 2.17, 2.59], expert_setup: 0.732, selection: 1.36, matrix: 0.492, tile_rows: 0.53, tile_ends: 0.785, first_tile: 0.771, memory: [1.01, 0.968, 0.922, 0.889], weight_cache: 1.1, row_passes: 0.672, inner_passes: 1.22, token_passes: 1.31, foreign_rows: 1.33}
      fp8: {error: 0.235, launch: [0.92, 1.27, 1.98, 2.47], expert_setup: 0.618, selection: 1.54, matrix: 0.479, tile_rows: 0.55, tile_ends: 0.84, first_tile: 0.653, memory: [1, 0.949, 0.969, 0.976], weight_cache: 1.08, row_passes: 0.725, inner_passes: 1.15, token_passes: 2.3, foreign_rows: 1.42}
      fp8_block: {error: 0.351, launch: [1.48, 1.8, 2.76, 3.56], expert_setup: 0.705, selection: 1.34, matrix: 0.335, tile_rows: 0.384, tile_ends: 1.04, first_tile: 0.944, memory: [1, 0.982, 1.05, 1.06], weight_cache: 1.1, row_passes: 1.45, inner_passes: 1.21, token_passes: 1.52, foreign_rows: 1.54}
      fp4: {launch: [0.62, 0.768, 0.951, 0.93], expert_setup: 0.585, selection: 1.3, matrix: 0.586, tile_rows: 0.513, tile_ends: 0.747, first_tile: 0.87, memory: [1.02, 0.936, 0.783, 0.755], weight_cache: 0.965, row_passes: 0.332, inner_passes: 1.11, token_passes: 1.19, foreign_rows: 1.06}
      w4a16_int4: {error: 0.798, launch: [2.22, 3.02, 3.59, 3.39], expert_setup: 0.867, selection: 1.07, matrix: 0.296, tile_ends: 10.7, first_tile: 2.76, memory: [0.325, 0.22, 0.251, 0.303], weight_cache: 0.949, row_passes: 1.13, inner_passes: 1.05, foreign_rows: 1.25}
