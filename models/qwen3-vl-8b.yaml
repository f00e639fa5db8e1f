# The widths are those of the config.json of Qwen/Qwen3-VL-8B-Instruct.
name: qwen3-vl-8b
hub_ids: [Qwen/Qwen3-VL-8B-Instruct]
layers: 36
hidden: 4096
heads: 32
kv_heads: 8
head_dim: 128
ffn: 12288
vocab: 151936
max_positions: 262144
qk_norm: true
vision_parameters: 576388336
