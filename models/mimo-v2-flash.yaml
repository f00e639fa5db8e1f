# The widths are those of the config.json of XiaomiMiMo/MiMo-V2-Flash.
name: mimo-v2-flash
hub_ids: [XiaomiMiMo/MiMo-V2-Flash]
layers: 48
hidden: 4096
heads: 64
kv_heads: 4
head_dim: 192
v_head_dim: 128
ffn: 16384
vocab: 152576
max_positions: 262144
mixers: [full, sliding, sliding, sliding, sliding, full,
  sliding, sliding, sliding, sliding, sliding, full, sliding, sliding, sliding, sliding, sliding, full,
  sliding, sliding, sliding, sliding, sliding, full, sliding, sliding, sliding, sliding, sliding, full,
  sliding, sliding, sliding, sliding, sliding, full, sliding, sliding, sliding, sliding, sliding, full,
  sliding, sliding, sliding, sliding, sliding, full]
window: 128
per_layer:
  - {mixer: sliding, kv_heads: 8, attention_sinks: true}
dense_layers: 1
experts: {count: 256, top_k: 8, ffn: 2048}
precision: {weights: fp8, activations: fp8, scale_group: 16384}  # blocks of 128 by 128
