# The widths are those of the config.json of mistralai/Mistral-7B-v0.1.
name: mistral-7b
hub_ids: [mistralai/Mistral-7B-v0.1]
layers: 32
hidden: 4096
heads: 32
kv_heads: 8
ffn: 14336
vocab: 32000
max_positions: 32768
window: 4096
