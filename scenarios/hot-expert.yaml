# 16 gated experts of hidden size 2048 and intermediate size 768, of which the first gets 12 of the 36 blocks of 128
# tokens. An item is one tile of a block: 6 tiles make its activations, and 8 its output. L2 serves repeated reads, so a
# tile's read_bytes are the weights and tokens of the whole layer over the number of tiles.
name: An expert layer with a hot expert
cluster: {device: h100-sxm}
dataflow:
  tasks: {expert: 16}
  ranges:
    up_tiles: [72, 18, 18, 12, 12, 12, 12, 12, 6, 6, 6, 6, 6, 6, 6, 6]
    down_tiles: [96, 24, 24, 16, 16, 16, 16, 16, 8, 8, 8, 8, 8, 8, 8, 8]
  types:
    Columns: {activations: {shape: [128, 128], dtype: bf16}}
    Block: {activations: {shape: [128, 768], dtype: bf16}}
    Tile: {output: {shape: [128, 256], dtype: bf16}}
  stages:
    - kind: map
      name: up
      range: up_tiles
      split: 1
      output: Columns
      # [128, 2048] times [2048, 256], gate and up together, then the activation
      per_item: {read_bytes: 540 KiB, write_bytes: 32 KiB, mma_ops: {bf16: 134217728}, vector_ops: {fp32: 114688}}
    - {kind: reshard, name: gather, input: Columns, output: Block, shards: 6, via: hbm}
    - kind: map
      name: down
      range: down_tiles
      split: 1
      input: Block
      output: Tile
      # [128, 768], which the handoff reads, times [768, 256]
      per_item: {read_bytes: 171 KiB, write_bytes: 64 KiB, mma_ops: {bf16: 50331648}}
