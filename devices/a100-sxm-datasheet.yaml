# Figures are for one GPU: dense peaks, and link rates in one direction.
# Matrix peaks, memory and links are those of AIConfigurator's systems/a100_sxm.yaml at commit 095f58a5.
# The vector peak, the SM count and the L2 size are from secondary public tables.
# The latencies are assumptions, and so is one network card for each GPU.
description: NVIDIA A100 SXM, 80 GB
matrix: {bf16: 312 TFLOP/s, int8: 624 TOP/s}
vector: {fp32: 19.5 TFLOP/s}
memory: {capacity: 80 GiB, bandwidth: 2039 GB/s, l2: 40 MiB}
sms: 108
interconnect:
  - {devices: 8, bandwidth: 300 GB/s, latency: 1 us}  # NVLink
  - {bandwidth: 200 Gb/s, latency: 5 us}
sustained: {bf16: 0.95}  # not on the data sheet: fitted to published training runs
