# A stream program written by hand. `streamsim verify` proves it; take out a wait, and it names the hazard.
name: A hand-written stream program
cluster: {device: h100-sxm, devices: 8}
graph:
  inputs:
    x: {shape: [8192, 4096]}
    w: {shape: [4096, 4096], weight: true}
  ops:
    - {name: part, op: matmul, inputs: [x, w]}
    - {name: total, op: all_reduce, inputs: [part]}
    - {name: side, op: matmul, inputs: [x, w]}
    - {name: y, op: add, inputs: [side, total], in_place: side}
schedule:
  program:
    - {run: part, stream: compute0}
    - {record: multiplied, stream: compute0}
    - {wait: multiplied, stream: comm0}
    - {run: total, stream: comm0}
    - {record: reduced, stream: comm0}
    - {run: side, stream: compute0}
    - {wait: reduced, stream: compute0}
    - {run: y, stream: compute0}
