# The widths are those of the config.json of Qwen/Qwen3-30B-A3B.
name: qwen3-30b-a3b
hub_ids: [Qwen/Qwen3-30B-A3B]
layers: 48
hidden: 2048
heads: 32
kv_heads: 4
head_dim: 128
vocab: 151936
max_positions: 40960
qk_norm: true
experts: {count: 128, top_k: 8, ffn: 768}
