# The widths are those of the config.json of meta-llama/Llama-3.2-1B-Instruct.
name: llama-3.2-1b
hub_ids: [meta-llama/Llama-3.2-1B-Instruct, meta-llama/Llama-3.2-1B]
layers: 16
hidden: 2048
heads: 32
kv_heads: 8
head_dim: 64
ffn: 8192
vocab: 128256
max_positions: 131072
tied_embeddings: true
