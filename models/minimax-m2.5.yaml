# The widths are those of the config.json of MiniMaxAI/MiniMax-M2.5.
name: minimax-m2.5
hub_ids: [MiniMaxAI/MiniMax-M2.5]
layers: 62
hidden: 3072
heads: 48
kv_heads: 8
head_dim: 128
vocab: 200064
max_positions: 196608
qk_norm: true
qk_norm_kind: across_heads
experts: {count: 256, top_k: 8, ffn: 1536}
precision: {weights: fp8, activations: fp8, scale_group: 16384}  # blocks of 128 by 128
