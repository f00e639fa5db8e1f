# The widths are those of the config.json of Qwen/Qwen3-235B-A22B.
name: qwen3-235b-a22b
hub_ids: [Qwen/Qwen3-235B-A22B]
layers: 94
hidden: 4096
heads: 64
kv_heads: 4
head_dim: 128
vocab: 151936
max_positions: 40960
qk_norm: true
experts: {count: 128, top_k: 8, ffn: 1536}
