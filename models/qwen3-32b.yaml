# The widths are those of the config.json of Qwen/Qwen3-32B.
name: qwen3-32b
hub_ids: [Qwen/Qwen3-32B]
layers: 64
hidden: 5120
heads: 64
kv_heads: 8
head_dim: 128
ffn: 25600
vocab: 151936
max_positions: 40960
qk_norm: true
