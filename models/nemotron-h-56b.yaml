# The widths are those of the config.json of nvidia/Nemotron-H-56B-Base-8K.
name: nemotron-h-56b
hub_ids: [nvidia/Nemotron-H-56B-Base-8K]
layers: 118
hidden: 8192
heads: 64
kv_heads: 8
ffn: 32768
vocab: 131072
max_positions: 8192
gated_mlp: false
mamba: {heads: 256, head_dim: 64, state: 256, groups: 8}
mixers: [
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none,
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none,
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none,
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none,
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none,
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none,
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none,
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none,
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none,
  mamba, none, mamba, none, mamba, none, mamba, full, none, mamba, none,
  mamba, none, mamba, none, mamba, none, mamba, none]
feed_forwards: [
  none, dense, none, dense, none, dense, none, none, dense, none, dense,
  none, dense, none, dense, none, dense, none, none, dense, none, dense,
  none, dense, none, dense, none, dense, none, none, dense, none, dense,
  none, dense, none, dense, none, dense, none, none, dense, none, dense,
  none, dense, none, dense, none, dense, none, none, dense, none, dense,
  none, dense, none, dense, none, dense, none, none, dense, none, dense,
  none, dense, none, dense, none, dense, none, none, dense, none, dense,
  none, dense, none, dense, none, dense, none, none, dense, none, dense,
  none, dense, none, dense, none, dense, none, none, dense, none, dense,
  none, dense, none, dense, none, dense, none, none, dense, none, dense,
  none, dense, none, dense, none, dense, none, dense]
