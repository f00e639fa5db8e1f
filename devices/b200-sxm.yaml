# Written by 'streamsim calibrate'. 'streamsim show' says what each parameter means.
extends: "b200-sxm-datasheet"
calibration:
  matmul:  # 1,500 rows, 5.5% off on shapes held apart
    launch: [2.079 us, 2.007 us, 2.248 us, 2.797 us, 4.283 us, 5.449 us]
    matrix: [0.9997, 0.6193, 0.4784, 0.3312]
    narrow: 0.9785
    memory: [0.8211, 0.7705, 0.9382]
    overlap: 2.801
    weight_cache: 0.07169
    activation_cache: 0.295
    tile_load: 55.18
    tile_store: 473.2
    wave: 0.05259 us
    last_wave: 0.1301
    split: 0.9142 us
    split_store: 1496
    by_rows: [0.9111, 1.319, 1.071, 0.9946, 0.8807, 0.7377]
    by_columns: [0.8765, 0.9348, 0.7154]
    by_depth: [0.9958, 1.059, 1.108, 1.003]
    quantise_launch: [11.67 us, 11.49 us, 12.05 us, 15.12 us]
    quantise_rate: 0.3634 us
    quantise_passes: 1.928
    dequantise: 1.15
  prefill_attention:  # 715 rows, 5.9% off on shapes held apart
    launch: 10.33 us
    block: 2.525 us
    least_rows: 23.28
    padding: 423.5
    matrix: [0.3572, 0.5676, 0.6392]
    narrow_matrix: [0.2127, 0.359, 0.432]
    lone: 1.292
    overlap: 1.432
    memory: 1
    cache: 1
    cache_share: 0.544
  decode_attention:  # 693 rows, 5.3% off on shapes held apart
    launch: 8.205 us
    block: 0.8295 us
    narrow_block: 1.13
    row: 0.03587 us
    least_rows: 10.45
    padding: 558.6
    matrix: 0.2819
    narrow_matrix: 0.8499
    key: 0.001434 us
    narrow_key: 0.5898
    split_keys: 792.8
    splits: 7.444
    narrow_splits: 4.265
    merge: 2.199 us
    overlap: 5.44
    memory: 0.8936
    cache: 1.882
    cache_share: 0.5527
    ungrouped_launch: 1
    ungrouped_block: 1.053
    ungrouped_key: 0.9061
    ungrouped_splits: 5.21
  prefill_latent:  # 300 rows, 4.6% off on shapes held apart
    launch: 9.743 us
    block: 2.708 us
    least_rows: 127.9
    padding: 72.27
    matrix: [0.7209, 0.7433, 0.7365]
    narrow_matrix: [0.4505, 0.4595, 0.4545]
    lone: 1.469
    overlap: 1.571
    memory: 0.8169
    cache: 2.665
    cache_share: 0.2577
    narrow_launch: 1.479
    quantise: 1.685
  decode_latent:  # 300 rows, 12.1% off on shapes held apart
    launch: 3.527 us
    block: 4.911 us
    narrow_block: 0.8053
    row: 0.01771 us
    least_rows: 8.915
    padding: 95.43
    matrix: 0.85
    narrow_matrix: 0.85
    key: 0.0006443 us
    narrow_key: 0.4862
    split_keys: 432.6
    splits: 12.59
    narrow_splits: 6.556
    merge: 5.847 us
    overlap: 1.5
    memory: 0.7833
    cache: 2.082
    cache_share: 0.6923
  experts:  # 600 rows, 10.8% off on shapes held apart
    launch: [19.82 us, 17.37 us, 23.34 us, 32.85 us]
    quantise_launch: 5.969 us
    expert_setup: 0.04439 us
    selection: 5.929 us
    matrix: 0.9997
    narrow: 0.8195
    tile_rows: 128
    tile_ends: 467.4
    first_tile: 1.705 us
    memory: [0.981, 0.9413, 0.827, 0.6578]
    weight_cache: 0.5655
    row_passes: 9.655
    inner_passes: 3.641
    token_passes: 1.104
    foreign_rows: 0.004651
    dequantise: 1.15
  collective:  # 132 rows, 4.9% off on shapes held apart
    launch: 7.582 us
    hop: 1.212
    link: 0.8207
    own_slice: 0.5318
    crowding: 1.009
    small_link: 0.01771
    large_start: 0.8637 us
    large_hop: 0.6439 us
    fill: 2.393 us
    protocol: [0.6815, 0.5726, 0.5536, 0.4437, 0.4222, 0.556, 0.9161, 1.488, 3.628, 2.313, 1.561, 1.067, 1.103, 1.266]
    switch_link: 0.5666
    switch_start: 65.15 us
    direct_launch: 9.075 us
    direct_peer: 0.2186 us
    direct_link: 0.716
    direct_own_slice: 0.7937
    direct_start: 6.091 us
    direct_protocol: [1.002, 1.111, 1.276, 1.03, 0.821, 0.7478]
    # The network_ parameters are left at their typical values; see docs/accuracy.md.
  custom_all_reduce:  # 36 rows, 4.6% off on shapes held apart
    launch: 5.043 us
    peer: 0.08312 us
    start: [0.9249, 0.9973, 1.019, 0.9551, 0.8668]
    one_shot: 0.6477
    second_round: 25.87 us
    two_shot: 1
    limit: 1.685e+07
    fallback: [1.037, 1.038, 1.018]
  # These are fitted apart from the rest; see docs/accuracy.md.
  streaming: {launch: 1.978 us, memory: 0.6122, cache: 1.108}  # 12 rows
  deepep: {start: 43.2 us, network_start: 32.2 us, link: 0.651, network_link: 0.87, sm_rate: 17.9, forwarding: 1.81}  # 1,150 rows
  deepep_low_latency: {start: 14.5 us, network_start: 9.9 us, link: 0.526, network_link: 0.903}  # 168 rows
errors:
  matmul: 0.055
  prefill_attention: 0.059
  decode_attention: 0.053
  prefill_latent: 0.046
  decode_latent: 0.121
  experts: 0.108
  collective: 0.049
  custom_all_reduce: 0.046
  streaming: 0.081
  deepep: 0.149
  deepep_low_latency: 0.170
stacks:
  # 'served: false' was added to what 'calibrate' wrote; see docs/stacks.md.
  sglang:
    matmul:
      bf16: {error: 0.088, launch: [0.959, 0.988, 0.966, 1.16, 1.07, 0.889], memory: [1.08, 1.07, 0.926], weight_cache: 0.854, tile_load: 1.26, tile_store: 1.18, split: 1.12, by_rows: [1.44, 1.01, 0.869, 0.919, 0.995, 1.09], by_columns: [1.2, 0.945, 1.02]}
      fp8: {error: 0.088, launch: [1.22, 1.16, 0.985, 1.1, 1.32, 6.37], memory: [1.06, 1.23, 1.19], weight_cache: 0.975, tile_load: 0.439, tile_store: 1.68, split: 0.767, by_rows: [1.03, 1.1, 0.981, 1.18, 1.01, 1], by_columns: [1.03, 1.01, 1.22], quantise_launch: 0.263, quantise_rate: 1.04, quantise_passes: 0.238}
      fp8_block: {served: false, error: 0.129, launch: [2.26, 2.62, 2.79, 2.24, 1.65, 1.82], memory: [0.605, 0.894, 1.07], weight_cache: 0.357, tile_load: 1.14, tile_store: 1.06, split: 15.6, by_rows: [3.3, 2.04, 1.28, 0.759, 0.611, 0.541], by_columns: [1.07, 1.69, 1.96], quantise_launch: 0.651, quantise_rate: 1.73, quantise_passes: 0.693}
      fp4: {error: 0.068, launch: [1.56, 1.68, 0.906, 1, 1.32, 3.93], memory: [0.718, 0.938, 1.07], weight_cache: 1.16, tile_load: 1.11, tile_store: 1.02, split: 1.05, by_rows: [1.13, 0.963, 0.836, 1.17, 1.07, 1.07], by_columns: [1.09, 0.985, 1.08], quantise_launch: 0.297, quantise_rate: 0.553, quantise_passes: 0.104}
    prefill_attention:
      bf16: {error: 0.192, launch: 0.751, block: 1.27, least_rows: 1.93, padding: 0.168, matrix: [2.53, 2.01, 1.78], lone: 0.302, overlap: 1.91, memory: 1.11, cache: 0.985, rope: 0.253}
      fp8: {error: 0.180, launch: 0.721, block: 1.25, least_rows: 1.27, padding: 0.136, narrow_matrix: [4.24, 3.28, 2.84], lone: 0.404, overlap: 1.51, memory: 1.11, cache: 0.937, rope: 0.401}
    decode_attention:
      bf16: {error: 0.095, launch: 0.827, block: 0.233, row: 0.572, least_rows: 1.48, padding: 1.16, matrix: 1.34, key: 1.09, split_keys: 0.394, splits: 0.783, merge: 0.463, overlap: 1.2, memory: 1.02, cache: 2.39, cache_share: 0.994, ungrouped_launch: 0.962, ungrouped_block: 2.26, ungrouped_key: 1.29, ungrouped_splits: 0.917}
      fp8: {error: 0.076, launch: 0.724, block: 0.739, row: 0.458, least_rows: 1.02, padding: 1.19, narrow_matrix: 0.842, key: 1.03, split_keys: 1.52, narrow_splits: 1.07, merge: 0.979, overlap: 1.13, memory: 0.984, cache: 1.83, cache_share: 1.12, ungrouped_launch: 0.939, ungrouped_block: 1.04, ungrouped_key: 1.35, ungrouped_splits: 1.12}
    prefill_latent:
      bf16: {error: 0.050, launch: 0.93, block: 1.07, least_rows: 1.01, padding: 0.833, matrix: [0.992, 1, 1.01], lone: 1.11, memory: 0.435, cache: 0.373, rope: 1.03}
      fp8: {error: 0.050, launch: 1.19, block: 0.977, least_rows: 1.01, padding: 0.926, narrow_matrix: [1.08, 1.09, 1.1], lone: 1.23, overlap: 0.817, memory: 0.327, cache: 0.375, rope: 1.07, quantise: 0.0702}
    decode_latent:
      bf16: {error: 0.095, launch: 0.785, block: 1.24, row: 0.386, least_rows: 0.802, padding: 0.672, key: 0.57, split_keys: 0.831, splits: 0.678, merge: 0.96, memory: 0.947, cache: 0.955, cache_share: 0.94}
      fp8: {error: 0.066, launch: 1.23, block: 1.02, row: 0.705, least_rows: 0.84, padding: 0.945, narrow_matrix: 0.898, key: 0.666, split_keys: 1.68, narrow_splits: 0.745, merge: 0.939, memory: 1.06, cache: 0.965, cache_share: 0.966}
    experts:
      bf16: {error: 0.140, launch: [0.241, 1.03, 1.67, 0.973], expert_setup: 0.228, selection: 2.83, matrix: 0.551, tile_rows: 1.04, tile_ends: 0.344, first_tile: 2.77, memory: [1.04, 0.805, 0.773, 0.276], weight_cache: 0.701, row_passes: 0.419, inner_passes: 13.7, token_passes: 35.8, foreign_rows: 7.67}
      fp8_block: {served: false, error: 0.086, launch: [0.54, 0.67, 0.694, 0.632], expert_setup: 0.265, selection: 4.93, matrix: 0.408, tile_rows: 0.71, tile_ends: 1.89, first_tile: 3.52, memory: [1.02, 0.895, 0.725, 0.475], weight_cache: 0.691, row_passes: 0.672, inner_passes: 9.38, token_passes: 5.79, foreign_rows: 27.1}
      fp4: {served: false, error: 0.158, launch: [0.387, 0.426, 0.259, 0.0997], expert_setup: 3.61, selection: 0.189, matrix: 1.01, tile_rows: 1.01, tile_ends: 4.65, first_tile: 0.765, memory: [0.923, 0.863, 0.839, 0.398], weight_cache: 0.854, row_passes: 1.19, inner_passes: 0.242, token_passes: 0.154, foreign_rows: 0.29}
      w4a16_int4: {error: 0.096, launch: [1.89, 1.5, 1.46, 1.34], expert_setup: 0.703, selection: 1.06, matrix: 0.175, tile_rows: 0.413, tile_ends: 0.176, first_tile: 0.19, memory: [0.62, 0.373, 0.122, 0.0883], weight_cache: 0.241, row_passes: 1.18, inner_passes: 7, token_passes: 0.848, foreign_rows: 185}
  trtllm:
    matmul:
      fp8_block: {error: 0.057, launch: [1.14, 1.16, 1.02, 1.13, 1.35, 5.82], memory: [1.21, 1.19, 1.16], weight_cache: 1.29, tile_load: 0.708, tile_store: 1.81, split: 1.15, by_rows: [0.881, 0.965, 1.18, 0.969, 0.963, 1.09], by_columns: [0.99, 0.925, 1.01], quantise_launch: 0.296, quantise_rate: 0.544, quantise_passes: 0.201}
      fp4: {served: false, error: 0.072, launch: [1.33, 1.36, 1.16, 1.71, 3.01, 12.6], memory: [1, 1.3, 1.28], weight_cache: 0.776, tile_load: 1.05, tile_store: 0.983, split: 1.02, by_rows: [1.87, 1.69, 0.903, 0.855, 0.965, 1.18], by_columns: [1.51, 1.25, 1.43], quantise_launch: 0.365, quantise_rate: 0.649, quantise_passes: 0.18}
    experts:
      fp8_block: {served: false, error: 0.055, launch: [0.82, 0.907, 0.777, 0.802], expert_setup: 5.66, selection: 1.01, matrix: 1.01, tile_rows: 1.13, tile_ends: 2.9, first_tile: 0.746, memory: [1.02, 0.837, 1.07, 1.11], weight_cache: 0.957, row_passes: 0.801, inner_passes: 3.68, token_passes: 2.02, foreign_rows: 1.62}
      fp4: {error: 0.186, launch: [0.441, 0.491, 0.86, 0.686], expert_setup: 0.203, selection: 3.08, matrix: 0.845, tile_rows: 0.798, tile_ends: 0.858, first_tile: 0.825, memory: [1.05, 1.05, 1, 0.502], weight_cache: 0.508, row_passes: 0.176, inner_passes: 1.21, token_passes: 3.82, foreign_rows: 16.7}
      w4a8: {error: 0.151, launch: [0.275, 0.562, 1.45, 1.16], expert_setup: 0.154, selection: 1.53, matrix: 1.01, tile_rows: 0.878, tile_ends: 0.318, first_tile: 1.4, memory: [1.05, 1.06, 0.416, 0.405], weight_cache: 0.586, row_passes: 0.407, inner_passes: 0.273, token_passes: 1.58, foreign_rows: 0.848}
  vllm:
    matmul:
      bf16: {error: 0.065, launch: [0.974, 1.01, 0.991, 1.19, 1.15, 0.977], memory: [1.1, 1.07, 0.919], weight_cache: 1.18, tile_load: 1.15, tile_store: 1.1, split: 1.18, by_rows: [0.962, 0.883, 0.771, 0.932, 0.991, 1.12], by_columns: [0.829, 0.936, 0.915]}
      fp8: {error: 0.071, launch: [1.33, 1.17, 1.07, 1.06, 1.18, 4.74], memory: [0.894, 1.3, 1.27], weight_cache: 0.291, tile_load: 0.338, tile_store: 1.27, split: 0.334, by_rows: [1.48, 1.57, 1.41, 1.07, 1.12, 1.17], by_columns: [1.57, 1.55, 1.72], quantise_launch: 0.212, quantise_rate: 1.15, quantise_passes: 0.275}
      fp8_block: {error: 0.067, launch: [1.22, 1.3, 1.85, 2.29, 2.81, 10.8], memory: [1.27, 1.31, 1.27], weight_cache: 0.574, tile_load: 0.729, tile_store: 1.09, split: 9.24, by_rows: [1.32, 1.48, 1.54, 0.994, 1.12, 1.29], by_columns: [2.03, 1.34, 1.49], quantise_launch: 0.37, quantise_rate: 1.55, quantise_passes: 0.416}
      fp4: {error: 0.065, launch: [1.65, 1.8, 1.39, 1.28, 1.37, 3.44], memory: [0.674, 0.965, 0.869], weight_cache: 0.846, tile_load: 0.909, tile_store: 0.951, split: 1.08, by_rows: [1.65, 1.35, 1.08, 0.986, 0.912, 1.04], by_columns: [1.38, 1.2, 1.28], quantise_launch: 0.221, quantise_rate: 0.355, quantise_passes: 0.306}
    prefill_attention:
      bf16: {error: 0.091, launch: 0.553, block: 1.13, least_rows: 1.26, padding: 0.109, matrix: [1.18, 1.21, 1.35], lone: 1.09, overlap: 1.01, rope: 0.0464}
    decode_attention:
      bf16: {error: 0.070, launch: 0.564, block: 0.479, row: 0.505, least_rows: 0.9, padding: 2.15, matrix: 1.43, key: 1.35, split_keys: 0.871, splits: 1.38, merge: 0.921, overlap: 1.47, memory: 0.975, cache: 2.15, cache_share: 0.976, ungrouped_launch: 1.06, ungrouped_block: 1.28, ungrouped_key: 1.08, ungrouped_splits: 1.49}
      fp8: {error: 0.057, launch: 0.51, block: 0.715, row: 0.58, least_rows: 1.16, padding: 1.36, key: 0.733, split_keys: 0.324, narrow_splits: 0.911, merge: 0.922, overlap: 0.9, memory: 0.989, cache: 0.796, cache_share: 1.28, ungrouped_launch: 0.976, ungrouped_block: 1.14, ungrouped_key: 0.9, ungrouped_splits: 1.41}
    experts:
      bf16: {error: 0.096, launch: [0.602, 0.843, 2.24, 2.66], expert_setup: 0.18, selection: 24.3, matrix: 0.457, tile_rows: 0.594, tile_ends: 0.691, first_tile: 1.5, memory: [1.02, 0.963, 0.738, 0.503], weight_cache: 0.292, row_passes: 0.229, inner_passes: 0.529, token_passes: 3.47, foreign_rows: 25.9}
      fp8: {error: 0.117, launch: [0.421, 0.929, 2.61, 2.4], expert_setup: 0.099, selection: 27.2, matrix: 0.545, tile_rows: 0.705, tile_ends: 0.946, first_tile: 2.17, memory: [1.03, 0.907, 0.72, 0.513], weight_cache: 1.14, row_passes: 0.33, inner_passes: 0.491, token_passes: 3.43, foreign_rows: 56}
      fp8_block: {served: false, error: 0.145, launch: [0.899, 1.04, 2.23, 1.56], expert_setup: 0.159, selection: 20.1, matrix: 0.629, tile_rows: 1.03, tile_ends: 0.0905, first_tile: 2.87, memory: [1.02, 0.7, 0.439, 0.177], weight_cache: 0.553, row_passes: 0.4, inner_passes: 13.8, token_passes: 45.5, foreign_rows: 61.3}
      fp4: {error: 0.092, launch: [0.581, 0.795, 1.09, 0.742], expert_setup: 0.344, selection: 1.62, matrix: 0.54, tile_rows: 0.396, tile_ends: 0.674, first_tile: 0.897, memory: [1.04, 0.946, 0.716, 0.624], weight_cache: 0.927, row_passes: 0.261, inner_passes: 0.691, token_passes: 1.96, foreign_rows: 1.14}
      w4a16_int4: {error: 0.133, launch: [1.23, 5.14, 3.96, 3.2], expert_setup: 0.183, selection: 46.1, matrix: 0.0853, tile_rows: 0.672, tile_ends: 0.147, first_tile: 4.01, memory: [0.207, 0.0828, 0.0773, 0.0318], weight_cache: 0.656, row_passes: 0.334, inner_passes: 0.885, token_passes: 0.99, foreign_rows: 5.84}
