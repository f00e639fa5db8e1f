# The widths are those of the config.json of zai-org/GLM-4.5-Air.
name: glm-4.5-air
hub_ids: [zai-org/GLM-4.5-Air]
layers: 46
hidden: 4096
heads: 96
kv_heads: 8
head_dim: 128
ffn: 10944
vocab: 151552
max_positions: 131072
qkv_bias: true
dense_layers: 1
experts: {count: 128, top_k: 8, ffn: 1408, shared_ffn: 1408}
