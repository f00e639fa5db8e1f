# Written by 'streamsim calibrate'. 'streamsim show' says what each parameter means.
extends: "gb300-datasheet"
calibration:
  matmul:  # 500 rows, 5.9% off on shapes held apart
    launch: [2.087 us, 2.012 us, 2.136 us, 2.613 us, 3.575 us, 5.449 us]
    matrix: [0.9996, 0.6046, 0.4409, 0.2884]
    narrow: 0.9377
    memory: [0.7723, 0.7618, 0.9935]
    overlap: 2.439
    weight_cache: 0.1016
    activation_cache: 0.3026
    tile_load: 67.06
    tile_store: 556.4
    wave: 0.02479 us
    last_wave: 0.1063
    split: 1.182 us
    split_store: 1159
    by_rows: [1.245, 1.283, 1.029, 0.9463, 0.81, 0.6412]
    by_columns: [0.8863, 0.8277, 0.5627]
    by_depth: [1.088, 1.278, 1.269, 1.043]
    quantise_launch: [11.09 us, 10.83 us, 11.84 us, 14.6 us]
    quantise_rate: 0.3234 us
    quantise_passes: 1.991
    dequantise: 1.15
  prefill_attention:  # 250 rows, 4.5% off on shapes held apart
    launch: 12.52 us
    block: 2.044 us
    least_rows: 20.79
    padding: 637.2
    matrix: [0.4817, 0.7333, 0.7687]
    narrow_matrix: [0.307, 0.5056, 0.5877]
    lone: 1.117
    overlap: 1.197
    memory: 0.5263
    cache: 1
    cache_share: 0.6659
    rope: 0.1151
  decode_attention:  # 250 rows, 5.8% off on shapes held apart
    launch: 8.467 us
    block: 0.68 us
    narrow_block: 1.327
    row: 0.03924 us
    least_rows: 12.38
    padding: 423.6
    matrix: 0.2276
    narrow_matrix: 0.85
    key: 0.001387 us
    narrow_key: 0.4691
    split_keys: 772.2
    splits: 7.162
    narrow_splits: 3.754
    merge: 2.15 us
    overlap: 2.552
    memory: 0.8834
    cache: 3.502
    cache_share: 0.6098
    ungrouped_launch: 1.021
    ungrouped_block: 1.026
    ungrouped_key: 1.099
    ungrouped_splits: 6.331
  prefill_latent:  # 250 rows, 5.4% off on shapes held apart
    launch: 10.14 us
    block: 2.096 us
    least_rows: 128
    padding: 59.36
    matrix: [0.8171, 0.873, 0.861]
    narrow_matrix: [0.5778, 0.6154, 0.6043]
    lone: 1.476
    overlap: 1.236
    memory: 0.9415
    cache: 7.649
    cache_share: 0.2813
    rope: 1
    narrow_launch: 1.424
    quantise: 1.89
  decode_latent:  # 250 rows, 10.5% off on shapes held apart
    launch: 4.049 us
    block: 4.655 us
    narrow_block: 0.8459
    row: 0.01273 us
    least_rows: 7.209
    padding: 52.82
    matrix: 0.85
    narrow_matrix: 0.85
    key: 0.0004642 us
    narrow_key: 0.3159
    split_keys: 413.5
    splits: 8.165
    narrow_splits: 2.94
    merge: 5.22 us
    overlap: 1.5
    memory: 0.7631
    cache: 1.45
    cache_share: 0.7081
  experts:  # 500 rows, 9.7% off on shapes held apart
    launch: [19.08 us, 15.52 us, 23.88 us, 35.63 us]
    quantise_launch: 5.156 us
    expert_setup: 0.04308 us
    selection: 4.21 us
    matrix: 1
    narrow: 0.8218
    tile_rows: 128
    tile_ends: 606.4
    first_tile: 1.332 us
    memory: [0.9999, 0.9085, 0.7832, 0.4905]
    weight_cache: 0.4235
    row_passes: 9.052
    inner_passes: 2.583
    token_passes: 1.22
    foreign_rows: 0.002289
    dequantise: 1.15
errors: {matmul: 0.059, prefill_attention: 0.045, decode_attention: 0.058, prefill_latent: 0.054, decode_latent: 0.105, experts: 0.097}
stacks:
  # 'served: false' was added to what 'calibrate' wrote; see docs/stacks.md.
  sglang:
    matmul:
      bf16: {error: 0.071, launch: [0.908, 0.994, 1, 1.22, 1.16, 0.935], memory: [1.07, 1.08, 0.834], weight_cache: 0.815, tile_load: 1.02, tile_store: 1.11, split: 0.91, by_rows: [0.919, 0.922, 0.882, 1.04, 1.08, 1.1], by_columns: [1.18, 0.892, 0.928]}
      fp8: {error: 0.078, launch: [1.37, 1.2, 1.04, 1.1, 1.41, 5.93], memory: [1.11, 1.19, 1.16], weight_cache: 0.76, tile_load: 0.781, tile_store: 1.82, split: 1.12, by_rows: [1.01, 0.951, 0.894, 1.11, 0.989, 0.983], by_columns: [0.848, 0.917, 1.15], quantise_launch: 0.269, quantise_rate: 1.17, quantise_passes: 0.178}
      fp8_block: {served: false, error: 0.133, launch: [1.7, 1.9, 2.25, 2.06, 1.91, 5.94], memory: [0.701, 0.934, 1.09], weight_cache: 0.278, tile_load: 0.751, tile_store: 1.23, split: 1.76, by_rows: [2.25, 2.34, 1.35, 1.05, 0.808, 0.622], by_columns: [0.784, 1.3, 1.53], quantise_launch: 0.838, quantise_rate: 1.9, quantise_passes: 0.426}
      fp4: {error: 0.070, launch: [1.1, 1.12, 0.765, 0.993, 1.66, 6.19], memory: [1.02, 1.08, 0.965], weight_cache: 0.71, tile_load: 0.542, tile_store: 0.553, split: 0.61, by_rows: [0.983, 1.03, 0.885, 1.56, 1.53, 1.42], by_columns: [1.41, 1.43, 1.44], quantise_launch: 0.293, quantise_rate: 0.702, quantise_passes: 0.101}
    prefill_attention:
      bf16: {error: 0.066, launch: 0.546, block: 1.35, least_rows: 1.35, padding: 0.0725, matrix: [0.981, 0.98, 0.981], lone: 1.5, overlap: 1.4, memory: 1.9, cache: 0.936, rope: 4.11}
      fp8: {error: 0.074, launch: 0.574, block: 1.12, least_rows: 1.4, padding: 0.147, narrow_matrix: [0.993, 0.979, 0.993], lone: 1.7, overlap: 1.05, memory: 1.9, cache: 0.916, rope: 2.58}
    decode_attention:
      bf16: {error: 0.085, launch: 0.821, block: 1.57, row: 0.706, least_rows: 0.447, padding: 0.645, matrix: 1.97, key: 0.77, split_keys: 0.776, splits: 0.728, merge: 0.987, overlap: 1.63, memory: 1.01, cache: 2.25, cache_share: 0.986, ungrouped_block: 1.04, ungrouped_key: 0.63, ungrouped_splits: 1.4}
      fp8: {error: 0.067, launch: 0.798, block: 0.617, row: 0.323, least_rows: 0.846, padding: 2.05, key: 1.33, split_keys: 1.22, narrow_splits: 1.33, merge: 1.17, overlap: 1.66, memory: 0.987, cache: 1.5, cache_share: 0.926, ungrouped_launch: 0.835, ungrouped_block: 1.23, ungrouped_key: 0.712, ungrouped_splits: 1.29}
    experts:
      bf16: {error: 0.117, launch: [0.332, 1.1, 1.42, 0.888], expert_setup: 0.458, selection: 1.25, matrix: 0.212, tile_rows: 0.326, tile_ends: 0.298, first_tile: 4, memory: [1.01, 0.909, 0.71, 0.575], weight_cache: 0.873, row_passes: 0.512, inner_passes: 1.48, token_passes: 2.04, foreign_rows: 284}
      fp8_block: {served: false, error: 0.107, launch: [0.894, 0.98, 0.803, 0.686], expert_setup: 0.311, selection: 1.45, matrix: 0.273, tile_rows: 0.574, tile_ends: 1.27, first_tile: 3.58, memory: [1.1, 1.1, 0.664, 0.427], weight_cache: 1.28, row_passes: 0.499, inner_passes: 5.01, token_passes: 0.79, foreign_rows: 257}
      fp4: {served: false, error: 0.144, launch: [0.421, 0.506, 0.28, 0.11], expert_setup: 3.82, selection: 0.218, matrix: 1.01, tile_rows: 1.01, tile_ends: 5.68, memory: [0.853, 0.836, 0.882, 0.437], weight_cache: 1.12, row_passes: 1.15, inner_passes: 0.286, token_passes: 0.143, foreign_rows: 0.43}
      w4a16_int4: {error: 0.072, launch: [1.04, 1.78, 2.08, 1.3], expert_setup: 0.553, selection: 0.947, matrix: 0.155, tile_rows: 0.445, tile_ends: 0.203, first_tile: 0.205, memory: [0.624, 0.458, 0.125, 0.135], weight_cache: 0.443, row_passes: 1.05, inner_passes: 1.59, token_passes: 0.77, foreign_rows: 309}
  trtllm:
    matmul:
      fp8_block: {error: 0.056, launch: [1, 1, 0.897, 1.07, 1.51, 5.59], memory: [1.25, 1.16, 1.14], weight_cache: 0.964, tile_load: 0.473, tile_store: 1.86, split: 0.705, by_rows: [0.867, 0.951, 1.03, 1, 0.963, 1.07], by_columns: [0.91, 0.864, 1.01], quantise_launch: 0.314, quantise_rate: 0.631, quantise_passes: 0.172}
      fp4: {served: false, error: 0.075, launch: [1.74, 1.91, 1.1, 1.43, 2.61, 10.9], memory: [1, 1.23, 0.78], weight_cache: 1.18, tile_load: 0.672, tile_store: 1.79, split: 2.56, by_rows: [1, 0.99, 1.16, 1.3, 1.24, 1.38], by_columns: [1.52, 1.27, 1.24], quantise_launch: 0.49, quantise_rate: 0.537, quantise_passes: 0.251}
    experts:
      fp8_block: {served: false, error: 0.061, launch: [0.897, 1.08, 0.755, 0.781], expert_setup: 5.61, selection: 1.5, matrix: 0.947, tile_rows: 0.57, tile_ends: 4.72, first_tile: 0.991, memory: [0.972, 0.797, 1.03, 1.31], weight_cache: 1.36, row_passes: 0.653, inner_passes: 1.87, token_passes: 2.22, foreign_rows: 1.87}
      fp4: {error: 0.065, launch: [1.19, 1.22, 1.02, 1.16], expert_setup: 1.65, selection: 1.38, matrix: 0.783, tile_rows: 1.02, tile_ends: 6.52, first_tile: 1.88, memory: [1.01, 0.883, 0.903, 0.898], weight_cache: 0.847, row_passes: 0.707, inner_passes: 1.53, token_passes: 2.62, foreign_rows: 0.583}
      w4a8: {error: 0.149, launch: [0.286, 0.562, 1.45, 1], expert_setup: 0.171, selection: 2.21, tile_rows: 0.808, tile_ends: 0.364, first_tile: 1.82, memory: [1.02, 1.02, 0.423, 0.539], weight_cache: 0.638, row_passes: 0.351, inner_passes: 0.304, token_passes: 1.71, foreign_rows: 1.08}
  vllm:
    matmul:
      bf16: {error: 0.065, launch: [0.952, 1, 1, 1.15, 1.04, 0.805], memory: [1.05, 1.1, 0.828], weight_cache: 0.855, tile_load: 0.988, tile_store: 1.06, split: 0.929, by_rows: [0.919, 0.974, 1.03, 1.01, 0.968, 1.06], by_columns: [1.11, 0.967, 0.928]}
      fp8: {error: 0.073, launch: [1.48, 1.27, 1.17, 1.14, 1.29, 4.56], memory: [0.815, 1.31, 0.925], weight_cache: 0.206, tile_load: 0.387, tile_store: 1.12, split: 0.445, by_rows: [1.26, 1.34, 1.47, 1.19, 1.19, 1.23], by_columns: [1.5, 1.56, 1.72], quantise_launch: 0.173, quantise_rate: 1.21, quantise_passes: 0.22}
      fp8_block: {error: 0.059, launch: [1.24, 1.39, 2.1, 2.44, 3.36, 10.1], memory: [1.24, 1.31, 1.25], weight_cache: 0.491, tile_load: 0.643, tile_store: 1.18, split: 7.59, by_rows: [1.3, 1.46, 1.58, 1.06, 1.14, 1.16], by_columns: [2.04, 1.38, 1.42], quantise_launch: 0.374, quantise_rate: 1.61, quantise_passes: 0.396}
      fp4: {error: 0.061, launch: [1.39, 1.47, 1.24, 1.28, 1.7, 5.49], memory: [1.05, 1.15, 0.802], weight_cache: 0.636, tile_load: 0.39, tile_store: 0.459, split: 1.7, by_rows: [1.53, 1.58, 1.28, 1.26, 1.21, 1.37], by_columns: [1.79, 1.81, 1.89], quantise_launch: 0.219, quantise_rate: 0.414, quantise_passes: 0.318}
    prefill_attention:
      bf16: {error: 0.074, launch: 0.557, block: 1.2, least_rows: 1.14, padding: 0.0957, matrix: [1.1, 1.14, 1.17], lone: 1.29, overlap: 1.21, memory: 1.91, cache: 0.977, rope: 0.323}
    decode_attention:
      bf16: {error: 0.084, launch: 0.694, block: 0.778, row: 0.531, least_rows: 0.748, padding: 1.69, matrix: 1.3, key: 0.921, split_keys: 0.769, splits: 1.03, merge: 0.88, overlap: 1.3, memory: 0.976, cache: 1.6, cache_share: 0.859, ungrouped_launch: 0.861, ungrouped_block: 1.72, ungrouped_key: 1.09, ungrouped_splits: 1.11}
      fp8: {error: 0.070, launch: 0.59, block: 0.512, row: 0.583, least_rows: 1.51, padding: 1.55, narrow_matrix: 1.01, key: 0.902, split_keys: 0.332, narrow_splits: 0.887, merge: 1.07, overlap: 1.14, cache: 0.628, cache_share: 1.1, ungrouped_launch: 0.948, ungrouped_block: 1.27, ungrouped_key: 0.721, ungrouped_splits: 1.23}
    experts:
      bf16: {error: 0.099, launch: [0.547, 0.861, 2.13, 2.16], expert_setup: 0.27, selection: 30.7, matrix: 0.501, tile_rows: 0.809, tile_ends: 0.321, first_tile: 1.86, memory: [1, 0.987, 0.874, 0.761], weight_cache: 0.394, row_passes: 0.0652, inner_passes: 0.745, token_passes: 29.6, foreign_rows: 2.55}
      fp8: {error: 0.117, launch: [0.518, 1.09, 2.29, 1.53], expert_setup: 0.121, selection: 34.8, matrix: 0.684, tile_rows: 1.08, tile_ends: 0.51, first_tile: 2.36, memory: [1, 0.91, 0.886, 0.707], weight_cache: 1.6, row_passes: 0.0556, inner_passes: 0.722, token_passes: 40.1, foreign_rows: 1.6}
      fp8_block: {served: false, error: 0.140, launch: [0.867, 1.14, 2.56, 2.53], expert_setup: 0.109, selection: 55.3, matrix: 0.608, tile_rows: 1.03, tile_ends: 0.232, first_tile: 4.2, memory: [1, 0.545, 0.608, 0.191], weight_cache: 1.34, row_passes: 0.182, inner_passes: 19.5, token_passes: 48.6, foreign_rows: 4.14}
      fp4: {error: 0.085, launch: [0.613, 0.902, 1.07, 0.715], expert_setup: 0.304, selection: 1.79, matrix: 0.433, tile_rows: 0.528, tile_ends: 0.517, first_tile: 1.1, memory: [1, 0.942, 0.799, 0.843], weight_cache: 1.12, row_passes: 0.289, inner_passes: 1.11, token_passes: 2.55, foreign_rows: 1.1}
      w4a16_int4: {error: 0.135, launch: [0.954, 4.18, 3.23, 2.34], expert_setup: 0.176, selection: 63.9, matrix: 0.0834, tile_rows: 0.555, tile_ends: 0.116, first_tile: 6.26, memory: [0.212, 0.0908, 0.0852, 0.0447], weight_cache: 0.758, row_passes: 0.296, inner_passes: 0.904, foreign_rows: 12.8}
