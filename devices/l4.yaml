# Figures are for one GPU: dense peaks, and link rates in one direction.
# Uncalibrated: a data sheet, with the efficiencies of a typical NVIDIA GPU.
# Matrix peaks, the bandwidth and the link are from AIConfigurator (095f58a5). Weak: the vector peak, from
# winston-zhang-orz/gpu-specs. Not checked against a source: the SM count and the L2 size. The capacity is the
# nominal one less the sixteenth that error correction takes of the L40S's.
# The latencies and the network are assumptions.
name: l4
description: NVIDIA L4, 24 GB, on PCIe (uncalibrated)
matrix: {bf16: 121 TFLOP/s, fp8: 242 TFLOP/s, int8: 242 TOP/s}
vector: {fp32: 30.3 TFLOP/s}
memory: {capacity: 22.5 GiB, bandwidth: 300 GB/s, l2: 48 MiB}
sms: 58
interconnect:
  - {devices: 8, bandwidth: 32 GB/s, latency: 1 us}  # PCIe
  - {bandwidth: 100 Gb/s, latency: 5 us}
