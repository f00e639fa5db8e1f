# Each layer's gradients are packed, reduced as one message and unpacked, while the next layer's are computed.
name: Packed gradient all-reduces
cluster: {device: h100-sxm, devices: 8}
graph:
  inputs:
    saved: {shape: [4096, 8192]}
    gradient: {shape: [8192, 4096]}
    w: {shape: [4096, 4096], weight: true}
  ops:
    - {name: d_weight, op: matmul, inputs: [saved, gradient]}
    - {name: d_bias, op: sum, inputs: [gradient], dims: [0]}
    - {name: reduce, op: all_reduce, inputs: [d_weight, d_bias]}
    - {name: d_input, op: matmul, inputs: [gradient, w]}
  repeat: {count: 8, carry: {gradient: d_input}}
schedule: {pack_collectives: true}
