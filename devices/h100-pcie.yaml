# Figures are for one GPU: dense peaks, and link rates in one direction.
# Uncalibrated: it takes the H100 SXM's efficiencies. NVLink bridges between pairs of cards are left out.
# Peaks, memory and the link are from AIConfigurator (095f58a5) and stas00/ml-engineering (744d01e).
# Weak: the SM count and the L2 size, from web pages.
# The capacity is the nominal one less 1%, as CUDA reports the H100 SXM's.
# The latencies and the network are assumptions.
name: h100-pcie
description: NVIDIA H100 PCIe, 80 GB (uncalibrated)
matrix: {bf16: 756 TFLOP/s, fp8: 1513 TFLOP/s, int8: 1513 TOP/s}
vector: {fp32: 51 TFLOP/s}
memory: {capacity: 79.2 GiB, bandwidth: 2000 GB/s, l2: 50 MiB}
sms: 114
interconnect:
  - {devices: 8, bandwidth: 64 GB/s, latency: 1 us}  # PCIe
  - {bandwidth: 400 Gb/s, latency: 5 us}
like: h100-sxm
