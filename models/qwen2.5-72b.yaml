# The widths are those of the config.json of Qwen/Qwen2.5-72B.
name: qwen2.5-72b
hub_ids: [Qwen/Qwen2.5-72B]
layers: 80
hidden: 8192
heads: 64
kv_heads: 8
ffn: 29568
vocab: 152064
max_positions: 131072
qkv_bias: true
