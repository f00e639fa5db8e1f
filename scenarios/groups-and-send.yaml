# Rank groups on two nodes: a reduce-scatter inside each node, an all-reduce across them, and a send to one rank.
# `next` needs none of these, so a second stream hides them behind it.
name: Groups and a send on two nodes
cluster: {device: h100-sxm, devices: 16}
graph:
  inputs:
    x: {shape: [8192, 8192], dtype: bf16}
    w: {shape: [8192, 8192], dtype: bf16, weight: true}
  ops:
    - {name: partial, op: matmul, inputs: [x, w]}
    - {name: in_node, op: reduce_scatter, inputs: [partial], group: {size: 8, stride: 1}}
    - {name: across, op: all_reduce, inputs: [in_node], group: {size: 2, stride: 8}}
    - {name: handoff, op: send, inputs: [across], ranks: [0, 9]}
    - {name: finish, op: relu, inputs: [handoff], ranks: [9]}
    - {name: next, op: matmul, inputs: [x, w]}
