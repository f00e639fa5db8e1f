# The widths are those of the config.json of Qwen/Qwen3.5-397B-A17B.
name: qwen3.5-397b-a17b
hub_ids: [Qwen/Qwen3.5-397B-A17B]
extends: qwen3.5-27b
layers: 60
hidden: 4096
heads: 32
kv_heads: 2
ffn: null
linear: {value_heads: 64}
experts: {count: 512, top_k: 10, ffn: 1024, shared_ffn: 1024, shared_gate: true}
vision_parameters: 456010480
