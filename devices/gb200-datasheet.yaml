# Figures are for one GPU: dense peaks, and link rates in one direction.
# Matrix peaks, memory and NVLink are those of AIConfigurator's systems/gb200.yaml at commit 095f58a5.
# The SM count is from notes in public code. The vector peak is from stas00/ml-engineering (744d01e).
# The network is a DGX GB200's, by its user guide: one ConnectX-7 for each GPU. The latencies are assumptions.
description: One GPU of an NVIDIA GB200 NVL72 rack
matrix: {bf16: 2500 TFLOP/s, fp8: 5000 TFLOP/s, int8: 5000 TOP/s, fp4: 10000 TFLOP/s}
vector: {fp32: 80 TFLOP/s}
memory: {capacity: 185 GiB, bandwidth: 8000 GB/s, l2: 126 MiB}
sms: 152
interconnect:
  - {devices: 72, bandwidth: 900 GB/s, latency: 1 us}  # NVLink, across the rack
  - {bandwidth: 400 Gb/s, latency: 5 us}
multicast: true
sustained: {bf16: 0.82, fp8: 0.82}  # not on the data sheet: fitted to published training runs
like: b200-sxm
