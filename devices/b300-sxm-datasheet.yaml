# Figures are for one GPU: dense peaks, and link rates in one direction.
# Matrix peaks, memory and links are those of AIConfigurator's systems/b300_sxm.yaml at commit 095f58a5.
# The vector peak is from stas00/ml-engineering (744d01e). Assumed to be the B200's: the SM count and the L2 size.
# The latencies are assumptions, and so is one network card for each GPU.
description: NVIDIA B300 SXM, 288 GB
matrix: {bf16: 2250 TFLOP/s, fp8: 4500 TFLOP/s, int8: 153.5 TOP/s, fp4: 14000 TFLOP/s}
vector: {fp32: 80 TFLOP/s}
memory: {capacity: 268.6 GiB, bandwidth: 7750 GB/s, l2: 126 MiB}
sms: 148
interconnect:
  - {devices: 8, bandwidth: 900 GB/s, latency: 1 us}  # NVLink
  - {bandwidth: 800 Gb/s, latency: 5 us}
multicast: true
sustained: {bf16: 0.65, fp8: 0.96}  # assumed to be the B200's
like: b200-sxm
