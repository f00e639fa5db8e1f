# Written by 'streamsim calibrate --pool'. Each error is on a chip that the fit did not see.
stacks:
  sglang:
    matmul:
      bf16: {error: 0.111, launch: [0.963, 0.967, 0.976, 1.01, 1, 0.971], memory: [1, 1, 0.973], weight_cache: 0.726, tile_load: 1.36, tile_store: 1.12, split: 1.37, by_rows: [0.964, 0.961, 1, 0.992, 1.03, 1.04], by_columns: [1.05, 0.972, 0.969]}
      fp8: {error: 0.212, launch: [0.99, 0.925, 0.851, 0.791, 0.77, 0.822], memory: [0.962, 1, 0.989], weight_cache: 0.901, tile_load: 1.42, tile_store: 1.26, split: 12.3, by_rows: [1.53, 1.56, 1.44, 1.07, 0.847, 0.831], by_columns: [1.61, 1.36, 1.2], quantise_launch: 0.297, quantise_rate: 0.871, quantise_passes: 0.727}
      fp4: {error: 0.217, launch: [0.914, 0.9, 0.817, 0.825, 0.893, 0.949], memory: [0.734, 0.864, 0.882], weight_cache: 0.79, tile_load: 1.73, tile_store: 0.93, split: 5.35, by_rows: [1.58, 1.56, 1.35, 1.03, 0.878, 0.831], by_columns: [1.58, 1.39, 1.16], quantise_launch: 0.291, quantise_rate: 0.515, quantise_passes: 0.492}
    prefill_attention:
      bf16: {error: 0.333, launch: 0.675, block: 0.679, least_rows: 1.29, padding: 0.399, matrix: [1.2, 1, 0.981], lone: 0.661, overlap: 1.12, memory: 1.09, cache: 0.954, rope: 0.437}
      fp8: {error: 0.356, launch: 0.706, block: 0.722, least_rows: 1.29, padding: 0.38, narrow_matrix: [1.39, 1.04, 2.22], lone: 0.797, overlap: 1.28, memory: 1.04, cache: 1.09, rope: 0.495}
    decode_attention:
      bf16: {error: 0.191, launch: 0.776, block: 1.03, row: 0.773, least_rows: 1.4, padding: 0.522, key: 0.85, split_keys: 1.03, splits: 0.771, merge: 1.05, overlap: 1.08, memory: 0.978, cache: 1.22, cache_share: 0.954, ungrouped_launch: 1.12, ungrouped_block: 1.47, ungrouped_key: 0.932, ungrouped_splits: 0.942}
    experts:
      fp8_block: {error: 0.242, launch: [0.941, 1.07, 1.3, 1.43], expert_setup: 0.935, selection: 1.34, matrix: 0.494, tile_rows: 0.745, tile_ends: 1.17, first_tile: 1.98, memory: [1.03, 1.03, 1.05, 1.07], weight_cache: 1.07, row_passes: 1.92, inner_passes: 1.09, token_passes: 1.63, foreign_rows: 1.39}
  trtllm:
    matmul:
      fp8_block: {error: 0.227, launch: [0.891, 0.874, 0.83, 0.804, 0.871, 0.98], memory: [1.04, 1.04, 1.01], weight_cache: 1.05, tile_load: 1.47, tile_store: 1.35, split: 4.68, by_rows: [1.14, 1.15, 1.18, 1.09, 1.08, 1.08], by_columns: [1.42, 1.31, 1.06], quantise_launch: 0.288, quantise_rate: 0.619, quantise_passes: 0.669}
      fp4: {error: 0.253, launch: [1.1, 1.11, 1.18, 1.77, 2.94, 3.17], memory: [0.796, 0.961, 0.944], weight_cache: 0.702, tile_load: 1.18, tile_store: 1.09, split: 1.67, by_rows: [1.22, 1.22, 1.1, 0.955, 0.898, 0.956], by_columns: [1.09, 1.08, 1.13], quantise_launch: 0.367, quantise_rate: 0.776, quantise_passes: 0.571}
  vllm:
    matmul:
      fp8: {error: 0.360, launch: [0.91, 0.865, 0.802, 0.75, 0.76, 0.806], memory: [1.03, 1.09, 1.12], weight_cache: 0.95, tile_load: 1.35, tile_store: 1.28, split: 6.81, by_rows: [1.45, 1.49, 1.45, 1.15, 0.884, 0.785], by_columns: [1.51, 1.34, 1.23], quantise_launch: 0.284, quantise_rate: 1.07, quantise_passes: 0.575}
      fp4: {error: 0.270, launch: [1, 1, 0.922, 0.832, 0.818, 0.868], memory: [0.813, 0.917, 0.887], weight_cache: 0.896, tile_load: 1.8, tile_store: 0.85, split: 5.17, by_rows: [1.78, 1.78, 1.39, 0.98, 0.774, 0.79], by_columns: [1.52, 1.37, 1.29], quantise_launch: 0.299, quantise_rate: 0.409, quantise_passes: 0.579}
    prefill_attention:
      bf16: {error: 0.142, launch: 0.616, block: 0.765, least_rows: 0.864, padding: 0.585, matrix: [1.18, 1.25, 1.43], lone: 1.22, overlap: 1.36, cache: 1.03, rope: 0.309}
    experts:
      bf16: {error: 0.230, launch: [1.12, 1.43, 2.17, 2.59], expert_setup: 0.732, selection: 1.36, matrix: 0.492, tile_rows: 0.53, tile_ends: 0.785, first_tile: 0.771, memory: [1.01, 0.968, 0.922, 0.889], weight_cache: 1.1, row_passes: 0.672, inner_passes: 1.22, token_passes: 1.31, foreign_rows: 1.33}
      fp8: {error: 0.235, launch: [0.92, 1.27, 1.98, 2.47], expert_setup: 0.618, selection: 1.54, matrix: 0.479, tile_rows: 0.55, tile_ends: 0.84, first_tile: 0.653, memory: [1, 0.949, 0.969, 0.976], weight_cache: 1.08, row_passes: 0.725, inner_passes: 1.15, token_passes: 2.3, foreign_rows: 1.42}
