# Figures are for one GPU: dense peaks, and link rates in one direction.
# Uncalibrated: a data sheet, with the efficiencies of a typical NVIDIA GPU.
# Weak: all figures, from hmc-tech.com and waredb.com. The peaks are those with fp32 accumulation.
# The capacity is the nominal one less 1%, as CUDA reports the H100 SXM's.
# The latencies and the network are assumptions.
name: rtx-4090
description: NVIDIA GeForce RTX 4090, 24 GB, on PCIe (uncalibrated)
matrix: {bf16: 165.2 TFLOP/s, fp8: 330.3 TFLOP/s, int8: 660.6 TOP/s}
vector: {fp32: 82.6 TFLOP/s}
memory: {capacity: 23.7 GiB, bandwidth: 1008 GB/s, l2: 72 MiB}
sms: 128
interconnect:
  - {devices: 8, bandwidth: 32 GB/s, latency: 1 us}  # PCIe
  - {bandwidth: 100 Gb/s, latency: 5 us}
