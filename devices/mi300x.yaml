# Uncalibrated: a data sheet, with the efficiencies of a typical NVIDIA GPU.
# Figures are from secondary public summaries, and were not checked against AMD's own data sheet.
# The latencies are assumptions, and so is one network card for each GPU.
name: mi300x
description: AMD Instinct MI300X, 192 GB (uncalibrated)
matrix: {bf16: 1307 TFLOP/s, fp8: 2615 TFLOP/s, int8: 2615 TOP/s}
vector: {fp32: 163 TFLOP/s}
memory: {capacity: 192 GiB, bandwidth: 5300 GB/s, l2: 32 MiB}
sms: 304
interconnect:
  - {devices: 8, bandwidth: 448 GB/s, latency: 1 us, topology: mesh}  # seven Infinity Fabric links of 64 GB/s
  - {bandwidth: 400 Gb/s, latency: 5 us}
