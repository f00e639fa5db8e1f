# The widths are those of the config.json of deepseek-ai/DeepSeek-V2-Lite.
name: deepseek-v2-lite
hub_ids: [deepseek-ai/DeepSeek-V2-Lite]
layers: 27
hidden: 2048
heads: 16
ffn: 10944
vocab: 102400
max_positions: 163840
latent: {kv_rank: 512, nope_dim: 128, rope_dim: 64, v_dim: 128}
dense_layers: 1
experts: {count: 64, top_k: 6, ffn: 1408, shared_ffn: 2816}
