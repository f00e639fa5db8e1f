# An fp8 cast that is written both ways round. Try --set fusion=none and --set fusion=basic.
name: An fp8 cast and its transpose
cluster: {device: h100-sxm}
fusion: reorder
graph:
  inputs:
    x: {shape: [16384, 8192], dtype: bf16}
    scale: {shape: [1], dtype: fp32}
  ops:
    - {name: scaled, op: mul, inputs: [x, scale]}
    - {name: bounded, op: clamp, inputs: [scaled], min: -448, max: 448}
    - {name: rows, op: cast, inputs: [bounded], dtype: fp8}
    - {name: turned, op: transpose, inputs: [rows]}
    - {name: columns, op: copy, inputs: [turned]}
  outputs: [rows, columns]
