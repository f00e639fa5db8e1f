# The widths are those of the config.json of mistralai/Mixtral-8x7B-v0.1.
name: mixtral-8x7b
hub_ids: [mistralai/Mixtral-8x7B-v0.1, mistralai/Mixtral-8x7B-Instruct-v0.1]
layers: 32
hidden: 4096
heads: 32
kv_heads: 8
vocab: 32000
max_positions: 32768
experts: {count: 8, top_k: 2, ffn: 14336}
