# The widths are those of the config.json of zai-org/GLM-5.
name: glm-5
hub_ids: [zai-org/GLM-5]
layers: 78
hidden: 6144
heads: 64
ffn: 12288
vocab: 154880
max_positions: 202752
latent: {q_rank: 2048, kv_rank: 512, nope_dim: 192, rope_dim: 64, v_dim: 256,
  index_heads: 32, index_dim: 128, index_top_k: 2048}
dense_layers: 3
experts: {count: 256, top_k: 8, ffn: 2048, shared_ffn: 2048}
