# The widths are those of the config.json of openai-community/gpt2.
name: gpt2
hub_ids: [openai-community/gpt2]
layers: 12
hidden: 768
heads: 12
ffn: 3072
vocab: 50257
max_positions: 1024
learned_positions: true
layer_norm: true
gated_mlp: false
tied_embeddings: true
qkv_bias: true
out_bias: true
mlp_bias: true
