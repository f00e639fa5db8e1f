# The widths are those of the config.json of deepseek-ai/DeepSeek-V4-Flash.
name: deepseek-v4-flash
hub_ids: [deepseek-ai/DeepSeek-V4-Flash]
layers: 43
hidden: 4096
heads: 64
vocab: 129280
max_positions: 1048576
residual_streams: 4
compressed: {head_dim: 512, q_rank: 1024, out_groups: 8, out_rank: 1024, window: 128, ratio: 128,
  index_heads: 64, index_dim: 128, index_top_k: 512}
per_layer:
  - {layers: [0, 1], compressed: {ratio: 0}}
  - layers: [2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 42]
    compressed: {ratio: 4, sparse: true}
experts: {count: 256, top_k: 6, ffn: 2048, shared_ffn: 2048}
precision:
  weights: fp8
  activations: fp8
  scale_group: 16384  # blocks of 128 by 128
  except:
    - {modules: experts, weights: fp4, activations: fp8, scale_group: 32}
