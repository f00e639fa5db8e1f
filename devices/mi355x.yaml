# Figures are for one GPU: dense peaks, and link rates in one direction.
# Uncalibrated: a data sheet, with the efficiencies of a typical NVIDIA GPU scaled to its best measured matmul.
# Figures are from ROCm's GPU specifications (rocm.docs.amd.com, 7.13) and stas00/ml-engineering (744d01e).
# The best matmul is ml-engineering's. The L3 cache is left out.
# The latencies are assumptions, and so is one network card for each GPU.
name: mi355x
description: AMD Instinct MI355X, 288 GB (uncalibrated)
matrix: {bf16: 2500 TFLOP/s, fp8: 5000 TFLOP/s, int8: 5000 TOP/s, fp4: 10100 TFLOP/s}
vector: {fp32: 157.3 TFLOP/s}
memory: {capacity: 288 GiB, bandwidth: 8000 GB/s, l2: 32 MiB}
sms: 256
interconnect:
  - {devices: 8, bandwidth: 535.5 GB/s, latency: 1 us, topology: mesh}  # seven Infinity Fabric links of 76.5 GB/s
  - {bandwidth: 400 Gb/s, latency: 5 us}
best_matmul: 1565 TFLOP/s
