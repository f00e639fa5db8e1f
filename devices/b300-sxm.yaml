# Written by 'streamsim calibrate'. 'streamsim show' says what each parameter means.
extends: "b300-sxm-datasheet"
calibration:
  matmul:  # 500 rows, 6.0% off on shapes held apart
    launch: [1.836 us, 1.93 us, 1.976 us, 2.707 us, 3.883 us, 5.767 us]
    matrix: [1, 0.451, 0.3307, 0.2616]
    narrow: 0.9533
    memory: [0.8233, 0.7891, 0.9988]
    overlap: 2.165
    weight_cache: 0.09717
    activation_cache: 0.2456
    tile_load: 75.52
    tile_store: 581.1
    wave: 0.03555 us
    last_wave: 0.1426
    split: 1.373 us
    split_store: 1410
    by_rows: [0.9465, 1.26, 0.9735, 0.9238, 0.8197, 0.6338]
    by_columns: [0.7068, 0.7617, 0.5429]
    by_depth: [1.034, 1.107, 1.085, 0.8732]
    quantise_launch: [10.46 us, 10.94 us, 11.78 us, 15.19 us]
    quantise_rate: 0.3005 us
    quantise_passes: 2.15
    dequantise: 1.15
  prefill_attention:  # 250 rows, 5.3% off on shapes held apart
    launch: 11.72 us
    block: 2.176 us
    least_rows: 17.84
    padding: 603.9
    matrix: [0.4906, 0.6963, 0.7216]
    narrow_matrix: [0.3163, 0.4729, 0.5242]
    lone: 1.035
    overlap: 1.279
    memory: 0.6137
    cache: 1
    cache_share: 0.529
    rope: 0.1638
  decode_attention:  # 250 rows, 5.9% off on shapes held apart
    launch: 7.976 us
    block: 0.7168 us
    narrow_block: 1.258
    row: 0.03692 us
    least_rows: 11.91
    padding: 437.5
    matrix: 0.2529
    narrow_matrix: 0.8499
    key: 0.001356 us
    narrow_key: 0.4985
    split_keys: 1025
    splits: 6.579
    narrow_splits: 3.949
    merge: 1.701 us
    overlap: 2.906
    memory: 0.8875
    cache: 2.492
    cache_share: 0.6205
    ungrouped_launch: 0.9975
    ungrouped_block: 0.9992
    ungrouped_key: 0.6985
    ungrouped_splits: 3.486
  prefill_latent:  # 250 rows, 5.0% off on shapes held apart
    launch: 9.051 us
    block: 1.895 us
    least_rows: 128
    padding: 111.4
    matrix: [0.8022, 0.8567, 0.8439]
    narrow_matrix: [0.5732, 0.61, 0.5986]
    lone: 1.407
    overlap: 1.399
    memory: 0.8811
    cache: 3.926
    cache_share: 0.2708
    rope: 1
    narrow_launch: 1.475
    quantise: 1.777
  decode_latent:  # 250 rows, 11.1% off on shapes held apart
    launch: 2.757 us
    block: 4.558 us
    narrow_block: 0.8978
    row: 0.0128 us
    least_rows: 7.282
    padding: 55.65
    matrix: 0.85
    narrow_matrix: 0.85
    key: 0.0003936 us
    narrow_key: 0.3602
    split_keys: 436.5
    splits: 6.829
    narrow_splits: 2.991
    merge: 5.614 us
    overlap: 1.5
    memory: 0.7718
    cache: 1.282
    cache_share: 0.7497
  experts:  # 500 rows, 11.9% off on shapes held apart
    launch: [17.35 us, 15 us, 23.5 us, 32.28 us]
    quantise_launch: 5.817 us
    expert_setup: 0.04095 us
    selection: 10.68 us
    matrix: 1
    narrow: 0.8424
    tile_rows: 128
    tile_ends: 595.5
    first_tile: 1.403 us
    memory: [0.9999, 0.925, 0.7696, 0.4682]
    weight_cache: 0.3203
    row_passes: 8.731
    inner_passes: 2.095
    token_passes: 1.196
    foreign_rows: 0.002812
    dequantise: 1.15
errors: {matmul: 0.060, prefill_attention: 0.053, decode_attention: 0.059, prefill_latent: 0.050, decode_latent: 0.111, experts: 0.119}
stacks:
  # 'served: false' was added to what 'calibrate' wrote; see docs/stacks.md.
  sglang:
    matmul:
      bf16: {error: 0.077, launch: [0.99, 0.975, 1.05, 1.12, 1.12, 0.91], memory: [1.08, 1.08, 0.884], weight_cache: 0.884, tile_load: 1.18, tile_store: 1.12, split: 1.16, by_rows: [1.42, 0.828, 0.936, 0.947, 1, 1.03], by_columns: [1.25, 0.9, 0.93]}
      fp8: {error: 0.088, launch: [1.41, 1.15, 1.1, 1.04, 1.26, 5.97], memory: [1.01, 1.17, 1.15], weight_cache: 0.918, tile_load: 0.887, tile_store: 2.02, split: 1.53, by_rows: [0.954, 0.99, 0.855, 1.11, 0.986, 1.03], by_columns: [0.855, 0.882, 1.13], quantise_launch: 0.296, quantise_rate: 1.37, quantise_passes: 0.173}
      fp8_block: {served: false, error: 0.127, launch: [2.25, 2.59, 2.96, 2.45, 2.01, 5.83], memory: [0.592, 0.881, 1.01], weight_cache: 0.243, tile_load: 1.02, tile_store: 1.3, split: 2.32, by_rows: [2.59, 2.38, 1.26, 0.936, 0.764, 0.63], by_columns: [0.695, 1.29, 1.47], quantise_launch: 0.744, quantise_rate: 2.09, quantise_passes: 0.443}
      fp4: {error: 0.074, launch: [1.34, 1.41, 1.06, 1.04, 1.56, 6.06], memory: [0.956, 1.09, 1.08], weight_cache: 0.7, tile_load: 0.925, tile_store: 0.568, split: 0.946, by_rows: [1.02, 1.06, 0.777, 1.53, 1.5, 1.44], by_columns: [1.36, 1.39, 1.4], quantise_launch: 0.265, quantise_rate: 0.737, quantise_passes: 0.113}
    prefill_attention:
      bf16: {error: 0.077, launch: 0.488, block: 1.31, least_rows: 1.18, padding: 0.0652, matrix: [0.982, 0.979, 0.982], lone: 1.49, overlap: 1.52, memory: 1.56, rope: 2.9}
      fp8: {error: 0.084, launch: 0.488, block: 1.12, least_rows: 1.22, padding: 0.128, narrow_matrix: 1.01, lone: 1.8, overlap: 1.05, memory: 1.63, cache: 0.859, rope: 2.1}
    decode_attention:
      bf16: {error: 0.091, launch: 0.693, block: 1.47, row: 0.824, least_rows: 0.503, padding: 0.733, matrix: 1.76, key: 0.584, split_keys: 1.5, splits: 0.538, merge: 1.78, overlap: 1.41, cache: 2.07, cache_share: 0.955, ungrouped_launch: 1.03, ungrouped_block: 1.04, ungrouped_key: 0.789, ungrouped_splits: 1.42}
      fp8: {error: 0.058, launch: 0.722, block: 0.659, row: 0.42, least_rows: 0.81, padding: 1.39, key: 0.588, split_keys: 3.06, narrow_splits: 0.578, merge: 2.86, overlap: 1.54, memory: 0.989, cache: 0.944, cache_share: 1.07, ungrouped_launch: 0.88, ungrouped_block: 1.3, ungrouped_key: 1.17, ungrouped_splits: 1.59}
    experts:
      bf16: {error: 0.124, launch: [0.365, 1.23, 1.54, 0.946], expert_setup: 0.411, selection: 0.841, matrix: 0.22, tile_rows: 0.341, tile_ends: 0.304, first_tile: 3.76, memory: [1, 0.916, 0.702, 0.558], weight_cache: 1.08, row_passes: 0.654, inner_passes: 1.04, token_passes: 1.82, foreign_rows: 231}
      fp8_block: {served: false, error: 0.107, launch: [0.816, 0.884, 0.681, 0.643], expert_setup: 0.308, selection: 1.56, matrix: 0.285, tile_rows: 0.579, tile_ends: 1.33, first_tile: 4.25, memory: [1.09, 1.08, 0.665, 0.54], weight_cache: 3.1, row_passes: 0.501, inner_passes: 8.02, token_passes: 1.3, foreign_rows: 209}
      fp4: {served: false, error: 0.141, launch: [0.434, 0.47, 0.258, 0.104], expert_setup: 3.83, selection: 0.112, matrix: 1.01, tile_rows: 1.02, tile_ends: 6.11, first_tile: 0.99, memory: [0.875, 0.807, 0.88, 0.516], weight_cache: 1.29, row_passes: 1.2, inner_passes: 0.297, token_passes: 0.152, foreign_rows: 0.378}
      w4a16_int4: {error: 0.075, launch: [1.17, 1.92, 2.11, 1.39], expert_setup: 0.608, selection: 0.842, matrix: 0.164, tile_rows: 0.388, tile_ends: 0.173, first_tile: 0.204, memory: [0.602, 0.442, 0.124, 0.116], weight_cache: 0.652, row_passes: 1.07, inner_passes: 1.42, token_passes: 0.803, foreign_rows: 255}
  trtllm:
    matmul:
      fp8_block: {error: 0.053, launch: [0.933, 0.922, 0.916, 0.975, 1.33, 5.33], memory: [1.17, 1.15, 1.12], weight_cache: 0.921, tile_load: 0.659, tile_store: 2.14, split: 0.924, by_rows: [0.874, 0.903, 1, 0.977, 0.966, 1.09], by_columns: [0.896, 0.84, 0.945], quantise_launch: 0.32, quantise_rate: 0.649, quantise_passes: 0.172}
      fp4: {served: false, error: 0.075, launch: [1.48, 1.57, 1.09, 1.33, 2.37, 10.4], memory: [0.967, 1.22, 0.735], weight_cache: 0.742, tile_load: 0.625, tile_store: 2.03, split: 1.74, by_rows: [1.1, 1.03, 1.18, 1.31, 1.22, 1.36], by_columns: [1.7, 1.31, 1.18], quantise_launch: 0.505, quantise_rate: 0.566, quantise_passes: 0.279}
    experts:
      fp8_block: {served: false, error: 0.056, launch: [0.937, 1.01, 0.734, 0.652], expert_setup: 5.97, selection: 0.736, matrix: 1.01, tile_rows: 1.09, tile_ends: 2.29, first_tile: 0.905, memory: [1, 0.829, 1.13, 1.35], weight_cache: 1.73, row_passes: 0.957, inner_passes: 4.78, token_passes: 2.89, foreign_rows: 1.38}
      fp4: {error: 0.074, launch: [1.2, 1.19, 0.98, 1.28], expert_setup: 1.91, selection: 0.845, matrix: 0.756, tile_rows: 1.02, tile_ends: 6.16, first_tile: 2.5, memory: [1, 0.897, 0.926, 0.962], weight_cache: 1.14, row_passes: 0.772, inner_passes: 2.53, token_passes: 2.3, foreign_rows: 0.667}
      w4a8: {error: 0.152, launch: [0.285, 0.624, 1.48, 1.08], expert_setup: 0.145, selection: 0.949, matrix: 1.05, tile_rows: 0.65, tile_ends: 0.761, first_tile: 1.61, memory: [1, 0.958, 0.429, 0.551], weight_cache: 1.04, row_passes: 0.335, inner_passes: 0.402, token_passes: 1.55, foreign_rows: 0.946}
  vllm:
    matmul:
      bf16: {error: 0.069, launch: [0.962, 0.929, 1.06, 1.12, 1.08, 0.855], memory: [1.07, 1.07, 0.898], weight_cache: 0.887, tile_load: 1.05, tile_store: 1.16, split: 1.06, by_rows: [0.934, 0.919, 0.938, 0.979, 0.958, 1.05], by_columns: [1.03, 0.929, 0.88]}
      fp8: {error: 0.075, launch: [1.73, 1.41, 1.37, 1.17, 1.28, 4.41], memory: [0.9, 1.23, 0.621], weight_cache: 0.228, tile_load: 0.364, tile_store: 1.26, split: 0.363, by_rows: [1.39, 1.48, 1.46, 1.19, 1.14, 1.1], by_columns: [1.66, 1.61, 1.6], quantise_launch: 0.168, quantise_rate: 1.42, quantise_passes: 0.195}
      fp8_block: {error: 0.068, launch: [1.34, 1.46, 2.19, 2.45, 3.19, 9.93], memory: [1.23, 1.27, 1.22], weight_cache: 0.576, tile_load: 0.613, tile_store: 1.27, split: 7.22, by_rows: [1.44, 1.54, 1.58, 1.01, 1.07, 1.14], by_columns: [2.04, 1.43, 1.36], quantise_launch: 0.395, quantise_rate: 1.81, quantise_passes: 0.366}
      fp4: {error: 0.065, launch: [1.46, 1.56, 1.47, 1.32, 1.69, 5.38], memory: [1.05, 1.18, 0.86], weight_cache: 0.682, tile_load: 0.348, tile_store: 0.48, split: 1.82, by_rows: [1.96, 1.71, 1.27, 1.26, 1.15, 1.37], by_columns: [1.98, 1.98, 2], quantise_launch: 0.208, quantise_rate: 0.475, quantise_passes: 0.283}
    prefill_attention:
      bf16: {error: 0.078, launch: 0.53, block: 1.18, least_rows: 1.06, padding: 0.095, matrix: [1.17, 1.21, 1.25], lone: 1.31, overlap: 1.17, memory: 1.67, cache: 0.984, rope: 0.188}
    decode_attention:
      bf16: {error: 0.063, launch: 0.625, block: 0.412, row: 0.476, least_rows: 0.951, padding: 2.02, matrix: 1.43, key: 1.47, split_keys: 0.665, splits: 1.56, merge: 1.2, overlap: 1.65, memory: 0.988, cache: 2.51, cache_share: 0.89, ungrouped_launch: 1.06, ungrouped_block: 1.09, ungrouped_key: 0.723, ungrouped_splits: 1.28}
      fp8: {error: 0.065, launch: 0.563, block: 0.757, row: 0.503, least_rows: 0.752, padding: 1.6, narrow_matrix: 0.994, key: 1.23, split_keys: 0.547, narrow_splits: 1.23, merge: 0.865, overlap: 0.873, cache: 1.42, cache_share: 1.03, ungrouped_launch: 0.942, ungrouped_block: 1.15, ungrouped_key: 2.07, ungrouped_splits: 1.57}
    experts:
      bf16: {error: 0.098, launch: [0.562, 0.875, 2.3, 2.87], expert_setup: 0.269, selection: 13, matrix: 0.477, tile_rows: 0.696, tile_ends: 0.515, first_tile: 1.76, memory: [1.01, 1, 0.848, 0.74], weight_cache: 0.471, row_passes: 0.137, inner_passes: 0.697, token_passes: 9.73, foreign_rows: 32.3}
      fp8: {error: 0.117, launch: [0.488, 1.06, 2.4, 1.7], expert_setup: 0.13, selection: 14.4, matrix: 0.703, tile_rows: 1.13, tile_ends: 0.539, first_tile: 2.35, memory: [1, 0.9, 0.892, 0.695], weight_cache: 1.87, row_passes: 0.0596, inner_passes: 0.856, token_passes: 40.8, foreign_rows: 2.32}
      fp8_block: {served: false, error: 0.163, launch: [0.899, 1.1, 2.77, 4.45], expert_setup: 0.182, selection: 34.7, matrix: 0.559, tile_rows: 1.06, tile_ends: 0.202, first_tile: 3.64, memory: [1, 0.522, 0.553, 0.137], weight_cache: 1.23, row_passes: 0.389, inner_passes: 3.05, token_passes: 3.53, foreign_rows: 1.62}
      fp4: {error: 0.096, launch: [0.589, 0.828, 1.06, 0.728], expert_setup: 0.377, selection: 0.949, matrix: 0.413, tile_rows: 0.482, tile_ends: 0.73, first_tile: 1.24, memory: [1, 0.94, 0.77, 0.836], weight_cache: 1.56, row_passes: 0.273, inner_passes: 1.35, token_passes: 1.97, foreign_rows: 1.16}
      w4a16_int4: {error: 0.137, launch: [1.13, 4.22, 3.57, 2.87], expert_setup: 0.208, selection: 26.5, matrix: 0.0905, tile_rows: 0.517, tile_ends: 0.137, first_tile: 5.15, memory: [0.209, 0.087, 0.0861, 0.0428], weight_cache: 0.493, row_passes: 0.359, inner_passes: 0.932, token_passes: 1.04, foreign_rows: 9}
