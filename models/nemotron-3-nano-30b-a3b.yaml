# The widths are those of the config.json of nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16.
name: nemotron-3-nano-30b-a3b
hub_ids: [nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16]
layers: 52
mixers: [mamba, none, mamba, none, mamba, full, none, mamba, none, mamba, none, mamba, full, none, mamba, none, mamba,
  none, mamba, full, none, mamba, none, mamba, none, mamba, full, none, mamba, none, mamba, none, mamba, full, none,
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none, mamba, none, mamba, none, mamba, none]
feed_forwards: [none, experts, none, experts, none, none, experts, none, experts, none, experts, none, none, experts,
  none, experts, none, experts, none, none, experts, none, experts, none, experts, none, none, experts, none, experts,
  none, experts, none, none, experts, none, experts, none, experts, none, experts, none, none, experts, none, experts,
  none, experts, none, experts, none, experts]
hidden: 2688
heads: 32
kv_heads: 2
head_dim: 128
vocab: 131072
max_positions: 262144
gated_mlp: false
mamba: {heads: 64, head_dim: 64, state: 128, groups: 8}
experts: {count: 128, top_k: 6, ffn: 1856, shared_ffn: 3712}
