# Figures are for one GPU: dense peaks, and link rates in one direction.
# Uncalibrated: it takes the H100 SXM's efficiencies. NVLink bridges between pairs of cards are left out.
# Weak: all figures, from jishuzhan.net/article/1872432607539499010, with its sparse peaks halved.
# Assumed to be the H100 SXM's: the SM count and the L2 size.
# The capacity is the nominal one less 1%, as CUDA reports the H100 SXM's.
# The latencies and the network are assumptions.
name: h100-nvl
description: NVIDIA H100 NVL, 94 GB, on PCIe (uncalibrated)
matrix: {bf16: 835 TFLOP/s, fp8: 1671 TFLOP/s, int8: 1671 TOP/s}
vector: {fp32: 60 TFLOP/s}
memory: {capacity: 93 GiB, bandwidth: 3900 GB/s, l2: 50 MiB}
sms: 132
interconnect:
  - {devices: 8, bandwidth: 64 GB/s, latency: 1 us}  # PCIe
  - {bandwidth: 400 Gb/s, latency: 5 us}
like: h100-sxm
