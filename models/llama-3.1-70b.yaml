# The widths are those of the config.json of meta-llama/Meta-Llama-3.1-70B.
name: llama-3.1-70b
hub_ids: [meta-llama/Meta-Llama-3.1-70B, meta-llama/Llama-3.1-70B]
layers: 80
hidden: 8192
heads: 64
kv_heads: 8
ffn: 28672
vocab: 128256
max_positions: 131072
