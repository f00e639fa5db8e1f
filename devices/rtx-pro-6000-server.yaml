# Written by 'streamsim calibrate'. 'streamsim show' says what each parameter means.
extends: "rtx-pro-6000-server-datasheet"
calibration:
  matmul:  # 500 rows, 8.0% off on shapes held apart
    launch: [1.845 us, 2.018 us, 2.511 us, 2.604 us, 3.494 us, 6.488 us]
    matrix: [0.9523, 0.9588, 0.9198, 0.9846]
    narrow: 0.9244
    memory: [0.9203, 0.8704, 0.9462]
    overlap: 3.572
    weight_cache: 0.1521
    activation_cache: 0.81
    tile_load: 46.85
    tile_store: 93.96
    wave: 0.1624 us
    last_wave: 0.2827
    split: 1.046 us
    split_store: 178.5
    by_rows: [0.9603, 1.181, 0.9413, 1.026, 1.008, 0.9843]
    by_columns: [0.8766, 1.033, 1.017]
    by_depth: [1.362, 1.039, 1.011, 1.015]
    quantise_launch: [9.816 us, 9.652 us, 9.37 us, 12.36 us]
    quantise_rate: 0.4165 us
    quantise_passes: 1.978
    dequantise: 1.15
  prefill_attention:  # 250 rows, 11.1% off on shapes held apart
    launch: 10.77 us
    block: 0.5382 us
    least_rows: 99.17
    padding: 68.71
    matrix: [0.5484, 0.4976, 0.4739]
    narrow_matrix: [0.2019, 0.5043, 0.1382]
    lone: 0.3385
    overlap: 1.174
    memory: 1
    cache: 2.108
    cache_share: 1
    rope: 0.568
  decode_attention:  # 250 rows, 13.1% off on shapes held apart
    launch: 3.79 us
    block: 2.283 us
    narrow_block: 1.237
    row: 0.0609 us
    least_rows: 22.63
    padding: 23.09
    matrix: 0.2
    narrow_matrix: 0.85
    key: 0.008664 us
    narrow_key: 1.026
    split_keys: 63.4
    splits: 33.8
    narrow_splits: 1
    merge: 2.819 us
    overlap: 6.645
    memory: 0.9399
    cache: 7.999
    cache_share: 0.9989
    ungrouped_launch: 1.362
    ungrouped_block: 0.2834
    ungrouped_key: 2.82
    ungrouped_splits: 51.16
  prefill_latent:  # 250 rows, 10.5% off on shapes held apart
    launch: 10.69 us
    block: 0.6241 us
    least_rows: 81.05
    padding: 64.52
    matrix: [0.6095, 0.6113, 0.6036]
    narrow_matrix: [0.4714, 0.4845, 0.4786]
    lone: 0.4838
    overlap: 1.289
    memory: 1
    cache: 7.23
    cache_share: 0.6064
    rope: 1
    narrow_launch: 1.035
    quantise: 1.241
  decode_latent:  # 250 rows, 18.6% off on shapes held apart
    launch: 5.707 us
    block: 1.89 us
    narrow_block: 0.6254
    row: 0.008274 us
    least_rows: 64
    padding: 85.67
    matrix: 0.85
    narrow_matrix: 0.2861
    key: 0.01991 us
    narrow_key: 0.6346
    split_keys: 382.5
    splits: 1
    narrow_splits: 1
    merge: 3.697 us
    overlap: 1.534
    memory: 0.991
    cache: 6.978
    cache_share: 0.9992
  experts:  # 500 rows, 10.5% off on shapes held apart
    launch: [12.82 us, 11.84 us, 16.51 us, 11.08 us]
    quantise_launch: 2.827 us
    expert_setup: 0.03405 us
    selection: 5.296 us
    matrix: 0.6662
    narrow: 1.109
    tile_rows: 46.5
    tile_ends: 68.6
    first_tile: 4.68 us
    memory: [1, 0.9401, 0.8377, 0.4473]
    weight_cache: 0.9091
    row_passes: 3.078
    inner_passes: 1.523
    token_passes: 1.485
    foreign_rows: 0.003033
    dequantise: 1.15
errors: {matmul: 0.080, prefill_attention: 0.111, decode_attention: 0.131, prefill_latent: 0.105, decode_latent: 0.186, experts: 0.105}
stacks:
  sglang:
    matmul:
      bf16: {error: 0.141, launch: [0.971, 0.874, 0.692, 0.73, 0.713, 0.619], memory: [0.963, 0.824, 0.964], weight_cache: 0.459, tile_load: 3.22, tile_store: 2.22, split: 4.61, by_rows: [0.574, 0.614, 0.838, 0.822, 0.969, 0.877], by_columns: [0.645, 0.676, 0.655]}
      fp8: {error: 0.106, launch: [1.39, 1, 1.57, 4.51, 12.2, 30.8], memory: [1.1, 1.18, 1.12], weight_cache: 2.55, tile_load: 0.915, tile_store: 1.11, split: 9.51, by_rows: [1.4, 1.54, 1.14, 0.674, 0.898, 0.915], by_columns: [1.33, 0.913, 1.15], quantise_launch: 0.359, quantise_rate: 1.46, quantise_passes: 0.927}
      fp4: {error: 0.089, launch: [1.18, 1.21, 1.3, 2.85, 6.31, 19.7], memory: [0.764, 1.15, 1.03], weight_cache: 0.427, tile_load: 0.887, tile_store: 1.26, split: 3.83, by_rows: [1.6, 1.48, 1.27, 0.91, 0.953, 0.951], by_columns: [1.84, 1.1, 1.21], quantise_launch: 0.142, quantise_rate: 1.16, quantise_passes: 0.277}
    prefill_attention:
      bf16: {error: 0.077, launch: 0.3, block: 6.64, least_rows: 0.638, padding: 0.18, matrix: [0.735, 0.698, 0.826], lone: 1.12, overlap: 1.11, memory: 1.01, cache: 0.984, rope: 0.215}
      fp8: {error: 0.092, launch: 0.443, block: 5.06, least_rows: 0.687, padding: 0.476, narrow_matrix: [0.51, 0.456, 1.91], lone: 1.33, overlap: 2.12, cache: 2.21, rope: 0.13}
    decode_attention:
      bf16: {error: 0.136, launch: 0.788, block: 0.488, row: 1.57, least_rows: 0.597, padding: 1.28, matrix: 0.965, key: 4.08, split_keys: 0.344, splits: 0.196, merge: 0.407, overlap: 0.322, memory: 0.947, cache: 1.03, cache_share: 1.02, ungrouped_launch: 1.06, ungrouped_block: 4.02, ungrouped_key: 0.513, ungrouped_splits: 0.15}
      fp8: {error: 0.093, launch: 1.46, block: 0.327, row: 1.66, least_rows: 0.629, padding: 2.08, narrow_matrix: 0.908, key: 0.644, split_keys: 0.821, narrow_splits: 1.23, merge: 1.38, overlap: 0.281, memory: 0.9, cache: 0.478, cache_share: 0.881, ungrouped_launch: 0.726, ungrouped_block: 5.05, ungrouped_key: 0.987}
    experts:
      bf16: {error: 0.141, launch: [0.501, 1.34, 1.18, 0.68], expert_setup: 0.468, selection: 1.09, matrix: 0.778, tile_rows: 0.492, tile_ends: 0.892, first_tile: 0.605, memory: [1, 0.699, 0.737, 0.835], weight_cache: 0.94, row_passes: 0.383, inner_passes: 1.01, token_passes: 7.34, foreign_rows: 1.67}
      fp8_block: {error: 0.087, launch: [1.08, 1.26, 1.1, 0.612], expert_setup: 0.5, selection: 2.66, matrix: 0.936, tile_rows: 1.18, tile_ends: 4.71, first_tile: 2, memory: [1.03, 1.04, 1.04, 1.73], weight_cache: 1.1, row_passes: 1.18, inner_passes: 0.756, token_passes: 0.983, foreign_rows: 59.6}
      w4a16_int4: {error: 0.157, launch: [2.24, 1.8, 2.71, 1.9], expert_setup: 0.555, selection: 1.38, matrix: 1.02, tile_rows: 2.76, tile_ends: 0.626, first_tile: 0.0971, memory: [0.99, 0.79, 0.757, 0.517], weight_cache: 0.728, row_passes: 0.913, inner_passes: 0.66, token_passes: 0.465, foreign_rows: 240}
  trtllm:
    matmul:
      fp8_block: {error: 0.152, launch: [1.25, 1.3, 1.22, 2.35, 4.56, 15.2], memory: [1.09, 1.1, 0.628], weight_cache: 1.05, tile_load: 1.81, tile_store: 9.49, split: 0.426, by_rows: [0.653, 0.671, 0.964, 1.51, 1.83, 2.32], by_columns: [3.43, 0.686, 0.407], quantise_launch: 0.306, quantise_rate: 0.171, quantise_passes: 0.0914}
      fp4: {error: 0.098, launch: [1.21, 1.24, 1.33, 3.01, 7.09, 17.3], memory: [0.719, 1.15, 0.913], weight_cache: 1.12, tile_load: 0.827, tile_store: 1.05, split: 3.54, by_rows: [1.42, 1.24, 0.924, 0.873, 0.959, 1.05], by_columns: [1.27, 0.984, 1.05], quantise_launch: 0.209, quantise_rate: 0.302, quantise_passes: 0.552}
    experts:
      fp8_block: {error: 0.148, launch: [1.29, 1.35, 1.76, 1.78], expert_setup: 0.431, selection: 0.776, matrix: 0.3, tile_rows: 0.264, tile_ends: 0.195, first_tile: 2.8, memory: [0.791, 0.792, 0.654, 0.656], weight_cache: 1.06, row_passes: 0.163, inner_passes: 1.09, token_passes: 7.59, foreign_rows: 397}
      fp4: {error: 0.075, launch: [1.86, 2.09, 1.54, 1.19], expert_setup: 4.48, selection: 1.27, matrix: 1.18, tile_rows: 2.76, tile_ends: 3.59, first_tile: 2.54, memory: [1.01, 0.941, 1.05, 1.13], weight_cache: 0.788, row_passes: 0.631, inner_passes: 0.888, token_passes: 1.44, foreign_rows: 0.563}
      w4a8: {error: 0.077, launch: [2.01, 2.82, 2.06, 1.24], expert_setup: 7.05, selection: 0.748, matrix: 1.37, tile_rows: 2.76, tile_ends: 0.959, first_tile: 2.64, memory: [1, 0.887, 0.864, 0.673], weight_cache: 0.617, row_passes: 1.02, inner_passes: 0.95, token_passes: 1.13, foreign_rows: 0.826}
  vllm:
    matmul:
      bf16: {error: 0.139, launch: [1.02, 0.936, 0.855, 1.06, 0.937, 0.698], memory: [0.972, 0.842, 0.971], weight_cache: 0.393, tile_load: 3.5, tile_store: 2.5, split: 3.96, by_rows: [0.499, 0.621, 0.771, 0.839, 0.957, 0.876], by_columns: [0.545, 0.62, 0.582]}
      fp8: {error: 0.111, launch: [6.21, 2.74, 2.75, 5.71, 12, 30.8], memory: [0.914, 1.15, 1.01], weight_cache: 3.48, tile_load: 0.985, tile_store: 1.23, split: 69.2, by_rows: [1.62, 1.57, 1.47, 0.779, 0.925, 0.903], by_columns: [2.45, 0.968, 1.05], quantise_launch: 0.307, quantise_rate: 0.788, quantise_passes: 0.592}
      fp8_block: {error: 0.132, launch: [28.5, 50.8, 42.2, 41.8, 25.4, 29.2], memory: 1.15, weight_cache: 0.316, tile_load: 0.699, tile_store: 0.157, split: 3.72, by_rows: [1.27, 1.26, 0.905, 0.86, 0.86, 0.953], by_columns: [0.846, 0.915, 1.15], quantise_launch: 0.907, quantise_rate: 0.192, quantise_passes: 1.57}
      fp4: {error: 0.093, launch: [1.24, 1.3, 1.55, 3, 6.73, 18.9], memory: [0.746, 1.15, 0.944], weight_cache: 1.03, tile_load: 0.973, tile_store: 0.614, split: 4.58, by_rows: [1.6, 1.37, 1.01, 0.959, 0.922, 1.01], by_columns: [1.38, 1.01, 1.3], quantise_launch: 0.335, quantise_rate: 0.3, quantise_passes: 0.614}
    prefill_attention:
      bf16: {error: 0.079, launch: 0.322, block: 5.5, least_rows: 0.518, padding: 0.386, matrix: [1.22, 1.26, 1.41], lone: 1.43, overlap: 1.18, memory: 1.07, cache: 1.25, rope: 0.0356}
    decode_attention:
      bf16: {error: 0.137, launch: 1.57, block: 1.7, row: 0.872, least_rows: 0.742, padding: 0.995, matrix: 1.49, key: 4.13, split_keys: 0.58, splits: 1.11, merge: 0.842, overlap: 0.51, memory: 0.986, cache: 1.02, cache_share: 1.01, ungrouped_launch: 0.184, ungrouped_block: 3.24, ungrouped_key: 0.367, ungrouped_splits: 0.0379}
      fp8: {error: 0.147, launch: 1.08, block: 0.899, row: 0.314, least_rows: 1.02, padding: 0.547, narrow_matrix: 0.776, key: 0.319, split_keys: 0.675, narrow_splits: 7.71, merge: 0.343, overlap: 0.225, memory: 1.05, cache: 1.36, cache_share: 1.29, ungrouped_launch: 0.638, ungrouped_block: 3.87, ungrouped_key: 2.16}
    experts:
      bf16: {error: 0.093, launch: [0.903, 1.33, 1.62, 1.45], expert_setup: 0.318, selection: 22.3, matrix: 1.18, tile_rows: 0.988, tile_ends: 0.442, first_tile: 0.567, memory: [1.02, 0.995, 1.04, 1.12], weight_cache: 1.07, row_passes: 0.162, inner_passes: 1.5, token_passes: 14.4, foreign_rows: 2.24}
      fp8: {error: 0.094, launch: [0.873, 1.36, 1.31, 0.936], expert_setup: 0.128, selection: 31.4, matrix: 0.977, tile_rows: 0.908, tile_ends: 3.37, first_tile: 0.381, memory: [1.01, 0.974, 1.01, 1.06], weight_cache: 1.12, row_passes: 0.429, inner_passes: 0.759, token_passes: 5.21, foreign_rows: 71.3}
      fp8_block: {error: 0.100, launch: [1.59, 1.73, 1.88, 1.11], expert_setup: 0.219, selection: 4.87, matrix: 0.822, tile_rows: 1.1, tile_ends: 0.495, first_tile: 0.514, memory: [1, 0.989, 1.14, 1.5], weight_cache: 1.1, row_passes: 0.162, inner_passes: 0.98, token_passes: 20.4, foreign_rows: 2.67}
      w4a16_int4: {error: 0.111, launch: [1.37, 5.54, 4.25, 2.71], expert_setup: 0.197, selection: 1.66, matrix: 0.493, tile_rows: 2.76, tile_ends: 0.602, first_tile: 1.2, memory: [0.448, 0.263, 0.215, 0.138], weight_cache: 0.538, row_passes: 0.557, inner_passes: 2.11, token_passes: 13.4, foreign_rows: 12.7}
