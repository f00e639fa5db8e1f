# Figures are for one GPU: dense peaks, and link rates in one direction.
# Matrix peaks, memory and links are those of AIConfigurator's systems/gb300.yaml at commit 095f58a5.
# The vector peak is from stas00/ml-engineering (744d01e). Assumed to be the GB200's: the SM count and the L2 size.
# The latencies are assumptions, and so is one network card for each GPU.
description: One GPU of an NVIDIA GB300 NVL72 rack
matrix: {bf16: 2500 TFLOP/s, fp8: 5000 TFLOP/s, int8: 165 TOP/s, fp4: 15000 TFLOP/s}
vector: {fp32: 80 TFLOP/s}
memory: {capacity: 277.5 GiB, bandwidth: 8000 GB/s, l2: 126 MiB}
sms: 152
interconnect:
  - {devices: 72, bandwidth: 900 GB/s, latency: 1 us}  # NVLink, across the rack
  - {bandwidth: 800 Gb/s, latency: 5 us}
multicast: true
sustained: {bf16: 0.82, fp8: 0.82}  # assumed to be the GB200's
like: gb200
