# Figures are for one GPU: dense peaks, and link rates in one direction.
# Uncalibrated: a data sheet, with the efficiencies of a typical NVIDIA GPU scaled to its best measured matmul.
# Figures are from ROCm/ROCm (e396b4898, docs/reference/gpu-arch-specs.rst) and stas00/ml-engineering (744d01e).
# The best matmul is ml-engineering's. The L3 cache is left out.
# The latencies are assumptions, and so is one network card for each GPU.
name: mi325x
description: AMD Instinct MI325X, 256 GB (uncalibrated)
matrix: {bf16: 1307 TFLOP/s, fp8: 2615 TFLOP/s, int8: 2615 TOP/s}
vector: {fp32: 163 TFLOP/s}
memory: {capacity: 256 GiB, bandwidth: 6000 GB/s, l2: 32 MiB}
sms: 304
interconnect:
  - {devices: 8, bandwidth: 448 GB/s, latency: 1 us, topology: mesh}  # seven Infinity Fabric links of 64 GB/s
  - {bandwidth: 400 Gb/s, latency: 5 us}
best_matmul: 785 TFLOP/s
