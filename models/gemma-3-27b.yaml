# The widths are those of the config.json of google/gemma-3-27b-it.
name: gemma-3-27b
hub_ids: [google/gemma-3-27b-it, google/gemma-3-27b-pt]
layers: 62
hidden: 5376
heads: 32
kv_heads: 16
head_dim: 128
ffn: 21504
vocab: 262208
max_positions: 131072
tied_embeddings: true
qk_norm: true
post_norms: true
mixers: [sliding, sliding, sliding, sliding, sliding, full]
window: 1024
vision_parameters: 423060336
