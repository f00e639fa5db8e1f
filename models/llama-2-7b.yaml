# The widths are those of the config.json of meta-llama/Llama-2-7b-hf.
name: llama-2-7b
hub_ids: [meta-llama/Llama-2-7b-hf]
layers: 32
hidden: 4096
heads: 32
kv_heads: 32
ffn: 11008
vocab: 32000
max_positions: 4096
precision: fp16
