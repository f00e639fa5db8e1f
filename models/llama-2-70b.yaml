# The widths are those of the config.json of meta-llama/Llama-2-70b-hf.
name: llama-2-70b
hub_ids: [meta-llama/Llama-2-70b-hf]
layers: 80
hidden: 8192
heads: 64
kv_heads: 8
ffn: 28672
vocab: 32000
max_positions: 4096
precision: fp16
