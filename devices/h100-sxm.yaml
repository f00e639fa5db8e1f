# Written by 'streamsim calibrate'. 'streamsim show' says what each parameter means.
extends: "h100-sxm-datasheet"
calibration:
  matmul:  # 1,500 rows, 4.3% off on shapes held apart
    launch: [2.669 us, 2.677 us, 2.827 us, 3.533 us, 4.301 us, 5.098 us]
    matrix: [1, 0.7221, 0.5554, 0.4023]
    narrow: 0.9142
    memory: [0.8412, 0.8413, 0.8813]
    overlap: 2.967
    weight_cache: 0.1067
    activation_cache: 0.3852
    tile_load: 46.62
    tile_store: 420.1
    wave: 0.1089 us
    last_wave: 0.09389
    split: 1.688 us
    split_store: 592.4
    by_rows: [0.9078, 1.154, 1.012, 1.007, 0.991, 0.8216]
    by_columns: [0.7667, 0.7842, 0.617]
    by_depth: [0.9404, 1.134, 1.087, 0.9569]
    quantise_launch: [9.73 us, 9.53 us, 9.903 us, 9.652 us]
    quantise_rate: 0.6137 us
    quantise_passes: 2.116
    dequantise: 1.15
  prefill_attention:  # 673 rows, 7.0% off on shapes held apart
    launch: 10.91 us
    block: 2.914 us
    least_rows: 55.93
    padding: 148.2
    matrix: [0.4587, 0.6035, 0.5935]
    narrow_matrix: [0.2769, 0.3934, 0.4752]
    lone: 0.9119
    overlap: 1.698
    memory: 1
    cache: 1.191
    cache_share: 0.5119
  decode_attention:  # 681 rows, 13.8% off on shapes held apart
    launch: 3.296 us
    block: 3.844 us
    narrow_block: 0.146
    row: 0.03782 us
    least_rows: 6.661
    padding: 188.9
    matrix: 0.2022
    narrow_matrix: 0.1316
    key: 0.01183 us
    narrow_key: 0.5734
    split_keys: 137.5
    splits: 39.53
    narrow_splits: 28.58
    merge: 4.229 us
    overlap: 1.922
    memory: 0.9208
    cache: 6.59
    cache_share: 0.2206
    ungrouped_launch: 2.006
    ungrouped_block: 0.2109
    ungrouped_key: 1.994
    ungrouped_splits: 132.2
  prefill_latent:  # 300 rows, 4.8% off on shapes held apart
    launch: 11.69 us
    block: 2.193 us
    least_rows: 126
    padding: 58.48
    matrix: [0.7452, 0.7809, 0.7731]
    narrow_matrix: [0.4268, 0.4323, 0.4267]
    lone: 0.8605
    overlap: 1.469
    memory: 0.9241
    cache: 4.947
    cache_share: 0.374
    narrow_launch: 1.275
    quantise: 1.535
  decode_latent:  # 300 rows, 8.8% off on shapes held apart
    launch: 9.483 us
    block: 1.136 us
    narrow_block: 1.423
    row: 0.01975 us
    least_rows: 38.83
    padding: 292.8
    matrix: 0.85
    narrow_matrix: 0.4378
    key: 0.001059 us
    narrow_key: 0.7419
    split_keys: 97.31
    splits: 12.99
    narrow_splits: 13.77
    merge: 3.55 us
    overlap: 2.13
    memory: 0.9459
    cache: 1.211
    cache_share: 0.6296
  experts:  # 600 rows, 10.3% off on shapes held apart
    launch: [19.6 us, 17.04 us, 21.41 us, 30.39 us]
    quantise_launch: 5.791 us
    expert_setup: 0.02102 us
    selection: 4.487 us
    matrix: 0.9929
    narrow: 0.8141
    tile_rows: 128
    tile_ends: 327.9
    first_tile: 1.857 us
    memory: [1, 0.9527, 0.827, 0.5576]
    weight_cache: 0.4861
    row_passes: 6.205
    inner_passes: 1.728
    token_passes: 1.223
    foreign_rows: 0.006757
    dequantise: 1.15
  collective:  # 180 rows, 6.6% off on shapes held apart
    launch: 4.561 us
    hop: 0.771
    link: 0.8945
    own_slice: 0.5571
    crowding: 1.017
    small_link: 0.02516
    large_start: 1.082 us
    large_hop: 0.3764 us
    fill: 2.962 us
    protocol: [0.8271, 0.6636, 0.5795, 0.4895, 0.6146, 0.7671, 1.106, 1.361, 1.431, 1.374, 1.389, 1.485, 1.259, 1.089]
    switch_link: 0.7377
    switch_start: 113.8 us
    direct_launch: 6.314 us
    direct_peer: 0.1196 us
    direct_link: 0.7564
    direct_own_slice: 0.1797
    direct_start: 5.129 us
    direct_protocol: [0.9828, 0.9734, 1.074, 0.8966, 0.7824, 0.9442]
    # The network_ parameters are left at their typical values; see docs/accuracy.md.
  custom_all_reduce:  # 36 rows, 3.9% off on shapes held apart
    launch: 3.028 us
    peer: 0.09584 us
    start: [0.8597, 0.9258, 0.9016, 0.9134, 0.9644]
    one_shot: 0.7527
    second_round: 24.94 us
    two_shot: 0.7061
    limit: 7.139e+06
    fallback: [0.9815, 0.998, 0.9729]
  # These are fitted apart from the rest; see docs/accuracy.md.
  streaming: {launch: 1.393 us, memory: 0.8864, cache: 1.63}  # 33 rows
  multimem: {launch: 13.08 us, link: 0.677, sm_rate: 11.19}  # 50 rows
  deepep: {start: 43.2 us, network_start: 32.2 us, link: 0.651, network_link: 0.87, sm_rate: 17.9, forwarding: 1.81}  # 1,150 rows
  deepep_low_latency: {start: 14.5 us, network_start: 9.9 us, link: 0.526, network_link: 0.903}  # 168 rows
errors:
  matmul: 0.043
  prefill_attention: 0.070
  decode_attention: 0.138
  prefill_latent: 0.048
  decode_latent: 0.088
  experts: 0.103
  collective: 0.066
  custom_all_reduce: 0.039
  streaming: 0.092
  multimem: 0.022
  deepep: 0.149
  deepep_low_latency: 0.170
stacks:
  sglang:
    matmul:
      bf16: {error: 0.070, launch: [1.03, 1.01, 1.05, 1.16, 1.32, 1.54], memory: [1.05, 1.04, 0.938], weight_cache: 0.621, tile_load: 1.02, tile_store: 1.03, split: 1.05, by_rows: [0.749, 0.914, 0.893, 1.08, 1.11, 1.19], by_columns: [1.03, 0.865, 0.958]}
      fp8: {error: 0.111, launch: [1.41, 1.27, 1.09, 0.981, 1.18, 6.68], memory: [0.984, 1.09, 0.949], weight_cache: 0.508, tile_load: 0.965, tile_store: 1.04, split: 1.77, by_rows: [1.03, 1.27, 1.73, 1.48, 0.821, 0.8], by_columns: [1.12, 1.33, 1.53], quantise_launch: 0.2, quantise_rate: 1.33, quantise_passes: 0.219}
      fp8_block: {error: 0.082, launch: [0.978, 0.973, 1.14, 1.05, 1.35, 8.75], memory: [1.07, 1.09, 1.16], weight_cache: 0.576, tile_load: 1.45, tile_store: 1.16, split: 2.46, by_rows: [1.41, 1.49, 1.04, 0.916, 0.735, 0.681], by_columns: [0.627, 1.36, 1.44], quantise_launch: 0.152, quantise_rate: 2.61, quantise_passes: 0.134}
    prefill_attention:
      bf16: {error: 0.059, launch: 0.855, block: 0.172, least_rows: 0.376, padding: 0.604, matrix: [1.01, 1.02, 1.01], lone: 0.606, overlap: 1.83, memory: 0.75, cache: 2.85, rope: 0.478}
      fp8: {error: 0.060, launch: 0.871, block: 0.207, least_rows: 0.318, padding: 1.15, narrow_matrix: [0.979, 0.975, 0.979], lone: 0.992, overlap: 1.86, memory: 0.715, cache: 2.14, rope: 0.332}
    decode_attention:
      bf16: {error: 0.072, launch: 2.01, block: 0.264, row: 0.303, least_rows: 5.66, padding: 2.07, matrix: 2.55, key: 0.426, split_keys: 1.8, splits: 0.431, merge: 1.01, overlap: 1.13, memory: 0.981, cache: 1.2, cache_share: 2.97, ungrouped_launch: 0.569, ungrouped_block: 2.56, ungrouped_key: 0.735, ungrouped_splits: 0.359}
      fp8: {error: 0.063, launch: 2.12, block: 0.931, row: 0.838, least_rows: 5.94, padding: 1.28, narrow_matrix: 2.16, key: 0.594, split_keys: 1.43, narrow_splits: 0.53, merge: 0.874, overlap: 1.59, memory: 1.09, cache: 0.874, cache_share: 2.2, ungrouped_launch: 0.491, ungrouped_block: 1.17, ungrouped_key: 0.796, ungrouped_splits: 0.416}
    prefill_latent:
      bf16: {error: 0.093, launch: 0.912, block: 0.157, least_rows: 0.235, padding: 0.259, matrix: [0.295, 0.241, 0.249], lone: 0.491, overlap: 1.05, memory: 0.429, cache: 0.334}
      fp8: {error: 0.106, launch: 1.12, block: 0.0914, least_rows: 0.466, padding: 0.0875, narrow_matrix: [0.294, 0.23, 0.238], lone: 0.367, overlap: 0.878, memory: 0.359, cache: 0.202, rope: 1.12, quantise: 0.0457}
    decode_latent:
      bf16: {error: 0.054, launch: 0.693, block: 2.93, row: 0.284, least_rows: 1.47, padding: 0.465, key: 0.927, split_keys: 0.943, splits: 0.941, merge: 1.93, overlap: 0.966, memory: 0.989, cache: 1.5, cache_share: 1.03}
      fp8: {error: 0.213, launch: 1.45, block: 0.973, row: 0.252, least_rows: 1.67, padding: 0.156, narrow_matrix: 0.229, key: 1.76, split_keys: 1.15, narrow_splits: 0.559, merge: 3.23, overlap: 0.703, memory: 0.104, cache: 2.54, cache_share: 0.56}
    experts:
      bf16: {error: 0.108, launch: [0.499, 1.11, 0.964, 0.758], expert_setup: 0.795, selection: 1.07, matrix: 0.218, tile_rows: 0.283, tile_ends: 0.386, first_tile: 1.77, memory: [1.02, 0.918, 0.588, 0.681], weight_cache: 0.651, row_passes: 0.227, inner_passes: 0.818, token_passes: 0.698, foreign_rows: 91.7}
      fp8_block: {error: 0.092, launch: [0.698, 0.843, 0.847, 0.598], expert_setup: 0.466, selection: 1.22, matrix: 0.743, tile_rows: 1.01, tile_ends: 1.45, first_tile: 2.1, memory: [1.14, 1.17, 1.23, 1.1], weight_cache: 1.09, row_passes: 0.605, inner_passes: 17.1, token_passes: 1.63, foreign_rows: 97.9}
      w4a16_int4: {error: 0.083, launch: [0.821, 1.52, 2.33, 1.6], expert_setup: 1.1, selection: 1.11, matrix: 0.312, tile_rows: 1.03, tile_ends: 0.306, first_tile: 0.123, memory: [1, 0.776, 0.252, 0.214], weight_cache: 0.255, row_passes: 0.905, inner_passes: 1.14, token_passes: 0.645, foreign_rows: 97.2}
  trtllm:
    matmul:
      fp8_block: {error: 0.094, launch: [1, 1, 0.938, 0.976, 1.32, 8.05], memory: [1.15, 1.06, 0.604], weight_cache: 0.796, tile_load: 1.48, tile_store: 1.27, split: 2.73, by_rows: [1.03, 0.925, 1.12, 1.33, 0.995, 0.895], by_columns: [0.805, 1.29, 1.21], quantise_launch: 0.179, quantise_rate: 1.37, quantise_passes: 0.214}
    experts:
      fp8_block: {error: 0.075, launch: [0.629, 0.692, 0.785, 0.841], expert_setup: 10.5, selection: 1.13, matrix: 0.671, tile_rows: 0.421, tile_ends: 2.85, first_tile: 0.579, memory: [1, 0.964, 0.801, 0.746], weight_cache: 0.852, row_passes: 2.2, inner_passes: 3.57, token_passes: 0.834, foreign_rows: 1.37}
  vllm:
    matmul:
      bf16: {error: 0.058, launch: [0.978, 0.98, 0.994, 1, 1.05, 1.07], memory: [1.01, 1.04, 1.01], weight_cache: 0.667, tile_load: 1.11, tile_store: 1.05, split: 1.41, by_rows: [0.909, 0.992, 0.945, 0.924, 1, 1.05], by_columns: [0.868, 0.978, 0.97]}
      fp8: {error: 0.103, launch: [1.24, 1.04, 0.868, 0.914, 1.03, 3.13], memory: [1.1, 1.09, 1.03], weight_cache: 0.508, tile_load: 1.42, tile_store: 0.86, split: 0.544, by_rows: [0.628, 0.554, 1.81, 2.37, 1.49, 1.07], by_columns: [3.35, 0.873, 0.78], quantise_launch: 0.17, quantise_rate: 0.802, quantise_passes: 0.193}
      fp8_block: {error: 0.141, launch: [2.22, 2.68, 2.12, 1.35, 2.36, 5.76], memory: [1, 1.15, 1.15], weight_cache: 0.621, tile_load: 1.75, tile_store: 0.738, split: 24.3, by_rows: [1.95, 1.77, 1.46, 1.13, 0.958, 0.934], by_columns: [3, 1.48, 1.25], quantise_launch: 0.723, quantise_rate: 1.41, quantise_passes: 0.186}
    prefill_attention:
      bf16: {error: 0.089, launch: 0.894, block: 0.197, least_rows: 0.219, padding: 1.87, matrix: [1.16, 1.25, 1.21], lone: 0.954, overlap: 3.88, cache: 2.75, rope: 0.323}
    decode_attention:
      bf16: {error: 0.070, launch: 1.48, block: 0.557, row: 0.539, least_rows: 2.78, padding: 1.18, matrix: 0.908, key: 0.378, split_keys: 1.55, splits: 0.594, merge: 0.827, overlap: 0.831, memory: 1.09, cache: 1.15, cache_share: 3.59, ungrouped_launch: 0.415, ungrouped_block: 6.49, ungrouped_key: 0.705}
      fp8: {error: 0.086, launch: 1.65, block: 2.74, row: 0.756, least_rows: 5.78, padding: 1.02, narrow_matrix: 1.89, key: 1.21, split_keys: 0.935, narrow_splits: 0.813, merge: 0.613, overlap: 1.71, memory: 1.12, cache: 0.392, cache_share: 0.453, ungrouped_launch: 0.532, ungrouped_block: 3.64, ungrouped_key: 0.483}
    experts:
      bf16: {error: 0.069, launch: [0.506, 0.992, 1.8, 1.9], expert_setup: 0.448, selection: 25.4, matrix: 0.551, tile_rows: 0.526, tile_ends: 0.421, first_tile: 1.04, memory: [1, 0.938, 0.964, 0.726], weight_cache: 0.624, row_passes: 0.177, inner_passes: 0.843, token_passes: 6.3, foreign_rows: 6.59}
      fp8: {error: 0.073, launch: [0.488, 0.831, 1.43, 1.91], expert_setup: 0.274, selection: 23.9, matrix: 0.829, tile_rows: 0.629, tile_ends: 1.55, first_tile: 1.59, memory: [1, 0.916, 0.964, 0.679], weight_cache: 0.534, row_passes: 0.186, inner_passes: 0.846, token_passes: 7.46, foreign_rows: 25.3}
      fp8_block: {error: 0.067, launch: [1, 1.14, 1.61, 2.98], expert_setup: 0.472, selection: 28.6, matrix: 0.428, tile_rows: 0.281, tile_ends: 0.515, first_tile: 2.38, memory: [1, 0.882, 0.932, 0.811], weight_cache: 0.546, row_passes: 0.227, inner_passes: 1.38, token_passes: 12.2, foreign_rows: 14.2}
      w4a16_int4: {error: 0.103, launch: [0.842, 2.84, 3.22, 3.28], expert_setup: 0.299, selection: 21.8, matrix: 0.145, tile_rows: 0.443, tile_ends: 0.255, first_tile: 3.3, memory: [0.329, 0.145, 0.127, 0.0599], weight_cache: 0.295, row_passes: 0.436, inner_passes: 1.16, token_passes: 1.01, foreign_rows: 2.09}
