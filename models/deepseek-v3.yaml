# The widths are those of the config.json of deepseek-ai/DeepSeek-V3.
name: deepseek-v3
hub_ids: [deepseek-ai/DeepSeek-V3, deepseek-ai/DeepSeek-R1]
layers: 61
hidden: 7168
heads: 128
ffn: 18432
vocab: 129280
max_positions: 163840
latent: {q_rank: 1536, kv_rank: 512, nope_dim: 128, rope_dim: 64, v_dim: 128}
dense_layers: 3
experts: {count: 256, top_k: 8, ffn: 2048, shared_ffn: 2048, groups: 8, top_groups: 4}
precision: {weights: fp8, activations: fp8, scale_group: 16384}  # blocks of 128 by 128
