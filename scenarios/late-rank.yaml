# One rank has extra work, and the critical path shows the others waiting for it in the fused collective.
name: A late rank
cluster: {device: h100-sxm, devices: 4}
graph:
  ops:
    - {name: forward, op: matmul, m: 4096, n: 4096, k: 4096}
    - {name: logging, op: compute, time: 300 us, inputs: [forward], ranks: [2]}
    - {name: project, op: matmul_all_reduce, m: 8192, n: 4096, k: 4096, after: [forward, logging]}
