# The widths are those of the config.json of Qwen/Qwen3-0.6B.
name: qwen3-0.6b
hub_ids: [Qwen/Qwen3-0.6B]
layers: 28
hidden: 1024
heads: 16
kv_heads: 8
head_dim: 128
ffn: 3072
vocab: 151936
max_positions: 40960
tied_embeddings: true
qk_norm: true
