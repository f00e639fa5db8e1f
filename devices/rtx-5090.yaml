# Figures are for one GPU: dense peaks, and link rates in one direction.
# Uncalibrated: it takes the efficiencies of the RTX PRO 6000, which has the same chip.
# Weak: all figures, from public notes that cite NVIDIA's white paper, and spheron.network. The peaks are those with
# fp32 accumulation. No int8 peak was found.
# The capacity is the nominal one less 1%, as CUDA reports the H100 SXM's.
# The latencies and the network are assumptions.
name: rtx-5090
description: NVIDIA GeForce RTX 5090, 32 GB, on PCIe (uncalibrated)
matrix: {bf16: 209.5 TFLOP/s, fp8: 419 TFLOP/s, fp4: 1676 TFLOP/s}
vector: {fp32: 104.8 TFLOP/s}
memory: {capacity: 31.6 GiB, bandwidth: 1792 GB/s, l2: 96 MiB}
sms: 170
interconnect:
  - {devices: 8, bandwidth: 64 GB/s, latency: 1 us}  # PCIe
  - {bandwidth: 100 Gb/s, latency: 5 us}
like: rtx-pro-6000-server
