# The widths are those of the config.json of Qwen/Qwen3.5-27B.
name: qwen3.5-27b
hub_ids: [Qwen/Qwen3.5-27B]
layers: 64
hidden: 5120
heads: 24
kv_heads: 4
head_dim: 256
ffn: 17408
vocab: 248320
max_positions: 262144
qk_norm: true
output_gate: true
mixers: [linear, linear, linear, full]
linear: {key_heads: 16, value_heads: 48, key_dim: 128, value_dim: 128}
vision_parameters: 460730096
