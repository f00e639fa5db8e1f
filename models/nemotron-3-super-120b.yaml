# The widths are those of the config.json of nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-FP8.
name: nemotron-3-super-120b
hub_ids: [nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-BF16]
extends: nemotron-3-nano-30b-a3b
layers: 88
mixers: [mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none, mamba, none, mamba, none, mamba, full,
  none, mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none, mamba, none, mamba, none, mamba, none,
  mamba, full, none, mamba, none, mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none, mamba, none,
  mamba, none, mamba, none, mamba, full, none, mamba, none, mamba, none, mamba, none, mamba, none, mamba, full, none,
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none, mamba, none, mamba, none, mamba, none]
feed_forwards: [none, experts, none, experts, none, experts, none, none, experts, none, experts, none, experts, none,
  experts, none, none, experts, none, experts, none, experts, none, experts, none, none, experts, none, experts, none,
  experts, none, experts, none, experts, none, none, experts, none, experts, none, experts, none, experts, none,
  experts, none, none, experts, none, experts, none, experts, none, experts, none, experts, none, none, experts, none,
  experts, none, experts, none, experts, none, experts, none, none, experts, none, experts, none, experts, none,
  experts, none, none, experts, none, experts, none, experts, none, experts, none, experts]
hidden: 4096
mamba: {heads: 128}
experts: {count: 512, top_k: 22, ffn: 2688, shared_ffn: 5376, latent: 1024}
