# The widths are those of the config.json of openai/gpt-oss-120b.
name: gpt-oss-120b
hub_ids: [openai/gpt-oss-120b]
layers: 36
hidden: 2880
heads: 64
kv_heads: 8
head_dim: 64
vocab: 201088
max_positions: 131072
qkv_bias: true
out_bias: true
attention_sinks: true
mixers: [sliding, full]
window: 128
experts: {count: 128, top_k: 4, ffn: 2880, bias: true}
precision: {weights: fp4, experts_only: true, scale_group: 32}
