# Figures are for one GPU: dense peaks, and link rates in one direction.
# Matrix peaks, memory and links are those of AIConfigurator's systems/gb200.yaml at commit 095f58a5.
# The SM count is from notes in public code. Not checked against a source: the vector peak.
# The latencies are assumptions, and so is one network card for each GPU.
description: One GPU of an NVIDIA GB200 NVL72 rack
matrix: {bf16: 2500 TFLOP/s, fp8: 5000 TFLOP/s, int8: 5000 TOP/s, fp4: 10000 TFLOP/s}
vector: {fp32: 80 TFLOP/s}
memory: {capacity: 185 GiB, bandwidth: 8000 GB/s, l2: 126 MiB}
sms: 152
interconnect:
  - {devices: 72, bandwidth: 900 GB/s, latency: 1 us}  # NVLink, across the rack
  - {bandwidth: 800 Gb/s, latency: 5 us}
multicast: true
sustained: {bf16: 0.65, fp8: 0.84}  # not on the data sheet: fitted to published training runs
