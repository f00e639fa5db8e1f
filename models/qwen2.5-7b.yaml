# The widths are those of the config.json of Qwen/Qwen2.5-7B.
name: qwen2.5-7b
hub_ids: [Qwen/Qwen2.5-7B]
layers: 28
hidden: 3584
heads: 28
kv_heads: 4
ffn: 18944
vocab: 152064
max_positions: 131072
qkv_bias: true
