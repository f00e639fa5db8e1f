# The widths are those of the config.json of meta-llama/Meta-Llama-3.1-405B.
name: llama-3.1-405b
hub_ids: [meta-llama/Meta-Llama-3.1-405B, meta-llama/Llama-3.1-405B]
layers: 126
hidden: 16384
heads: 128
kv_heads: 8
ffn: 53248
vocab: 128256
max_positions: 131072
