# The widths are those of the config.json of meta-llama/Meta-Llama-3.1-8B.
name: llama-3.1-8b
hub_ids: [meta-llama/Meta-Llama-3.1-8B, meta-llama/Llama-3.1-8B]
layers: 32
hidden: 4096
heads: 32
kv_heads: 8
ffn: 14336
vocab: 128256
max_positions: 131072
