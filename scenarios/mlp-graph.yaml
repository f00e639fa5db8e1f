# A tensor-parallel MLP written by hand, with the batch in two halves so that the all-reduce of one can run beside
# the matmuls of the other. `--set graph.vars.T=64` changes the size.
name: Tensor-parallel MLP in two halves
cluster: {device: h100-sxm, devices: 8}
graph:
  vars: {T: 4096}  # tokens in each half
  inputs:
    x0: {shape: [$T, 8192], dtype: bf16}
    x1: {shape: [$T, 8192], dtype: bf16}
    w_up: {shape: [8192, 4096], dtype: bf16, weight: true}
    w_down: {shape: [4096, 8192], dtype: bf16, weight: true}
  ops:
    - {name: up0, op: matmul, inputs: [x0, w_up]}
    - {name: act0, op: gelu, inputs: [up0]}
    - {name: down0, op: matmul, inputs: [act0, w_down]}
    - {name: sum0, op: all_reduce, inputs: [down0]}
    - {name: up1, op: matmul, inputs: [x1, w_up]}
    - {name: act1, op: gelu, inputs: [up1]}
    - {name: down1, op: matmul, inputs: [act1, w_down]}
    - {name: sum1, op: all_reduce, inputs: [down1]}
  repeat: {count: 32, carry: {x0: sum0, x1: sum1}}
