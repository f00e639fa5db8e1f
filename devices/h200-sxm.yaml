# An H100 with more and faster memory, as in AIConfigurator's systems/h200_sxm.yaml at commit 095f58a5. The capacity is
# what CUDA reports, in public out-of-memory messages. The H100's calibration is in shares of the data sheet, and carries over.
extends: h100-sxm
name: h200-sxm
description: NVIDIA H200 SXM, 141 GB
memory: {capacity: 139.8 GiB, bandwidth: 4800 GB/s}
# Its own measurements, by 'streamsim calibrate'. vLLM's prefill attention keeps the H100's factors; see docs/accuracy.md.
stacks:
  sglang:
    matmul:
      bf16: {error: 0.072, launch: [0.973, 1.02, 1.05, 1.16, 1.27, 1.22], memory: [0.991, 1.02, 0.944], weight_cache: 0.45, tile_load: 1.02, tile_store: 0.855, split: 1.01, by_rows: [0.856, 1.03, 0.838, 1.08, 1.1, 1.21], by_columns: [1.14, 0.919, 1.05]}
      fp8: {error: 0.121, launch: [1.44, 1.25, 1.16, 1.08, 1.36, 7.29], memory: [0.919, 1.13, 1.12], weight_cache: 0.432, tile_store: 1.4, split: 1.85, by_rows: [0.852, 1.15, 1.55, 1.43, 0.873, 0.788], by_columns: [1.01, 1.11, 1.33], quantise_launch: 0.19, quantise_rate: 1.1, quantise_passes: 0.284, tile_load: 1}
      fp8_block: {error: 0.083, launch: [0.923, 0.909, 1.01, 0.991, 1.43, 9.19], memory: [1.01, 1.19, 1.16], weight_cache: 0.737, tile_load: 1.38, split: 2.9, by_rows: [1.43, 1.45, 1.04, 0.893, 0.742, 0.69], by_columns: [0.582, 1.32, 1.52], quantise_launch: 0.165, quantise_rate: 2.25, quantise_passes: 0.176, tile_store: 1}
    prefill_attention:
      bf16: {error: 0.065, launch: 0.857, block: 0.184, least_rows: 0.322, padding: 0.786, matrix: [1.02, 1.03, 1.02], lone: 0.615, overlap: 1.55, memory: 0.547, cache: 2.56, rope: 0.332}
      fp8: {error: 0.051, launch: 0.857, block: 0.195, least_rows: 0.3, padding: 1.43, lone: 1.03, overlap: 1.72, memory: 0.569, cache: 2.08, rope: 0.296, narrow_matrix: 1}
    decode_attention:
      bf16: {error: 0.072, launch: 1.96, block: 0.288, row: 0.324, least_rows: 5.4, padding: 1.79, matrix: 2.16, key: 0.347, split_keys: 1.73, splits: 0.431, merge: 1.04, overlap: 0.979, memory: 1.07, cache: 1.16, cache_share: 2.7, ungrouped_launch: 0.577, ungrouped_block: 2.7, ungrouped_key: 0.771, ungrouped_splits: 0.486}
      fp8: {error: 0.060, launch: 2.12, block: 0.84, row: 0.89, least_rows: 5.72, padding: 1.3, narrow_matrix: 2.05, key: 0.619, split_keys: 1.45, narrow_splits: 0.511, merge: 0.899, overlap: 2.22, memory: 1.09, cache: 0.92, cache_share: 1.05, ungrouped_launch: 0.49, ungrouped_block: 0.985, ungrouped_key: 0.84, ungrouped_splits: 0.415}
    prefill_latent:
      bf16: {error: 0.099, launch: 0.913, block: 0.12, least_rows: 0.194, padding: 0.247, matrix: [0.296, 0.241, 0.25], lone: 0.536, memory: 0.331, cache: 0.491, overlap: 1}
      fp8: {error: 0.113, launch: 1.09, block: 0.126, least_rows: 0.206, padding: 0.218, narrow_matrix: [0.283, 0.229, 0.237], lone: 0.357, overlap: 0.868, memory: 0.282, cache: 0.202, rope: 1.01, quantise: 0.0562}
    decode_latent:
      bf16: {error: 0.056, launch: 0.734, block: 2.51, row: 0.266, least_rows: 1.45, padding: 0.495, matrix: 0.855, key: 0.932, split_keys: 0.966, splits: 0.884, merge: 1.97, overlap: 1.19, memory: 1.06, cache: 0.912, cache_share: 0.846}
      fp8: {error: 0.202, launch: 1.41, block: 1.04, row: 0.0372, least_rows: 1.95, padding: 0.16, narrow_matrix: 0.229, key: 1.75, split_keys: 1.1, narrow_splits: 0.649, merge: 3.33, overlap: 0.703, memory: 0.0805, cache: 2.69, cache_share: 0.565}
    experts:
      bf16: {error: 0.118, launch: [0.462, 1.19, 1.18, 0.746], expert_setup: 0.685, selection: 1.07, matrix: 0.254, tile_rows: 0.25, tile_ends: 0.47, first_tile: 2.11, memory: [1, 0.851, 0.508, 0.555], weight_cache: 0.829, row_passes: 0.254, inner_passes: 1.88, token_passes: 1.37, foreign_rows: 89}
      fp8_block: {error: 0.086, launch: [0.653, 0.808, 0.87, 0.752], expert_setup: 0.449, selection: 0.907, matrix: 0.51, tile_rows: 0.487, tile_ends: 2.06, first_tile: 2.68, memory: [1.06, 1.05, 0.79, 0.917], weight_cache: 1.16, row_passes: 0.545, inner_passes: 6.08, token_passes: 0.776, foreign_rows: 89.3}
      w4a16_int4: {error: 0.091, launch: [0.848, 1.5, 2.25, 1.41], expert_setup: 1.16, selection: 1.14, matrix: 0.297, tile_rows: 0.693, tile_ends: 0.367, first_tile: 0.121, memory: [0.751, 0.52, 0.168, 0.165], weight_cache: 0.145, row_passes: 1.26, inner_passes: 1.36, token_passes: 0.719, foreign_rows: 94.7}
  trtllm:
    matmul:
      fp8_block: {error: 0.090, launch: [0.962, 0.953, 0.898, 0.989, 1.33, 8.47], memory: [1.17, 1.08, 0.789], weight_cache: 0.706, tile_load: 1.5, tile_store: 1.65, split: 2.69, by_rows: [1.04, 0.925, 1.08, 1.22, 0.946, 0.979], by_columns: [0.785, 1.19, 1.21], quantise_launch: 0.176, quantise_rate: 1.25, quantise_passes: 0.426}
    experts:
      fp8_block: {error: 0.072, launch: [0.605, 0.626, 0.812, 1.08], expert_setup: 10.9, selection: 0.748, matrix: 1.02, tile_rows: 0.463, tile_ends: 3.99, first_tile: 0.659, memory: [1, 0.935, 0.683, 0.627], weight_cache: 0.944, row_passes: 3.11, inner_passes: 4.23, token_passes: 0.872, foreign_rows: 0.923}
  vllm:
    matmul:
      bf16: {error: 0.059, launch: [0.955, 0.952, 1.02, 1.06, 1.1, 1.06], memory: [0.992, 1.03, 0.969], weight_cache: 0.614, tile_load: 1.03, tile_store: 0.932, split: 1.21, by_rows: [0.922, 1.05, 0.891, 0.932, 0.989, 1.13], by_columns: [0.863, 0.987, 1.07]}
      fp8: {error: 0.120, launch: [1.25, 1.06, 0.969, 0.975, 1.03, 3.78], memory: [1.08, 1.04, 0.763], weight_cache: 0.852, tile_load: 1.44, tile_store: 0.953, split: 0.81, by_rows: [0.527, 0.488, 1.51, 2.74, 1.38, 1.13], by_columns: [2.88, 0.796, 0.724], quantise_launch: 0.16, quantise_rate: 0.761, quantise_passes: 0.239}
      fp8_block: {error: 0.139, launch: [2.18, 2.52, 2.17, 1.62, 2.89, 10.1], memory: [0.829, 1.18, 1.16], weight_cache: 1.13, tile_load: 1.42, tile_store: 0.766, split: 19.7, by_rows: [1.89, 1.92, 1.26, 1.16, 0.884, 0.943], by_columns: [2.54, 1.4, 1.47], quantise_launch: 0.716, quantise_rate: 1.57, quantise_passes: 0.237}
    decode_attention:
      bf16: {error: 0.118, launch: 1.42, block: 0.547, row: 0.583, least_rows: 3.96, padding: 0.969, matrix: 0.988, key: 1.49, split_keys: 0.862, splits: 0.543, merge: 0.54, overlap: 1.63, cache: 0.775, cache_share: 0.821, ungrouped_launch: 0.411, ungrouped_block: 6.66, ungrouped_key: 1.06, memory: 1}
      fp8: {error: 0.201, launch: 1.55, block: 2.35, row: 0.764, least_rows: 6.46, padding: 1.23, narrow_matrix: 2.11, key: 3.18, split_keys: 0.747, narrow_splits: 0.508, merge: 0.467, overlap: 4.18, memory: 1.12, cache: 0.665, cache_share: 0.495, ungrouped_launch: 0.542, ungrouped_block: 3.54, ungrouped_key: 0.317}
    experts:
      bf16: {error: 0.081, launch: [0.572, 1.01, 1.94, 2.16], expert_setup: 0.392, selection: 29.8, matrix: 0.557, tile_rows: 0.405, tile_ends: 0.666, first_tile: 1.17, memory: [1, 0.967, 0.866, 0.525], weight_cache: 0.673, row_passes: 0.23, inner_passes: 0.8, token_passes: 2.78, foreign_rows: 5.71}
      fp8: {error: 0.074, launch: [0.467, 0.932, 1.4, 2.08], expert_setup: 0.153, selection: 23.2, matrix: 0.883, tile_rows: 0.529, tile_ends: 1.94, first_tile: 1.76, memory: [1, 0.932, 0.849, 0.536], weight_cache: 0.517, row_passes: 0.264, inner_passes: 0.674, token_passes: 6.52, foreign_rows: 26.6}
      fp8_block: {error: 0.069, launch: [0.922, 1.09, 1.64, 3.16], expert_setup: 0.525, selection: 33.8, matrix: 0.407, tile_rows: 0.201, tile_ends: 0.469, first_tile: 2.88, memory: [1, 0.834, 0.795, 0.705], weight_cache: 0.566, row_passes: 0.487, inner_passes: 1.09, token_passes: 3.74, foreign_rows: 18.1}
      w4a16_int4: {error: 0.095, launch: [0.92, 3.08, 3.12, 2.87], expert_setup: 0.314, selection: 18.2, matrix: 0.143, tile_rows: 0.401, tile_ends: 0.232, first_tile: 3.2, memory: [0.265, 0.103, 0.0842, 0.0396], weight_cache: 0.302, row_passes: 0.619, inner_passes: 0.99, token_passes: 0.972, foreign_rows: 2.63}
