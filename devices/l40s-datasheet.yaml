# Figures are for one GPU: dense peaks, and link rates in one direction.
# Matrix peaks, memory and links are those of AIConfigurator's systems/l40s.yaml at commit 095f58a5.
# The vector peak is from stas00/ml-engineering (744d01e). Weak: the SM count, from lijun99/GPU-Resources.
# Not checked against a source: the L2 size.
# The latencies are assumptions, and so is one network card for each GPU.
description: NVIDIA L40S, on PCIe
matrix: {bf16: 362.05 TFLOP/s, fp8: 733 TFLOP/s, int8: 733 TOP/s}
vector: {fp32: 91.6 TFLOP/s}
memory: {capacity: 45 GiB, bandwidth: 864 GB/s, l2: 96 MiB}
sms: 142
interconnect:
  - {devices: 8, bandwidth: 32 GB/s, latency: 1 us}  # PCIe
  - {bandwidth: 400 Gb/s, latency: 5 us}
