# The widths are those of the config.json of google/gemma-4-26B-A4B.
name: gemma-4-26b-a4b
hub_ids: [google/gemma-4-26B-A4B]
layers: 30
hidden: 2816
heads: 16
kv_heads: 8
head_dim: 256
vocab: 262144
max_positions: 262144
tied_embeddings: true
qk_norm: true
post_norms: true
mixers: [sliding, sliding, sliding, sliding, sliding, full]
window: 1024
per_layer:
  - {mixer: full, kv_heads: 2, head_dim: 512, keys_as_values: true}
experts: {count: 128, top_k: 8, ffn: 704, shared_ffn: 2112, own_norms: true}
vision_parameters: 572792112
