# The widths are those of the config.json of microsoft/phi-4.
name: phi-4
hub_ids: [microsoft/phi-4]
layers: 40
hidden: 5120
heads: 40
kv_heads: 10
ffn: 17920
vocab: 100352
max_positions: 16384
