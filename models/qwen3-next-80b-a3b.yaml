# The widths are those of the config.json of Qwen/Qwen3-Next-80B-A3B-Instruct.
name: qwen3-next-80b-a3b
hub_ids: [Qwen/Qwen3-Next-80B-A3B-Instruct, Qwen/Qwen3-Next-80B-A3B-Thinking]
layers: 48
hidden: 2048
heads: 16
kv_heads: 2
head_dim: 256
vocab: 151936
max_positions: 262144
qk_norm: true
output_gate: true
mixers: [linear, linear, linear, full]
linear: {key_heads: 16, value_heads: 32, key_dim: 128, value_dim: 128}
experts: {count: 512, top_k: 10, ffn: 512, shared_ffn: 512, shared_gate: true}
