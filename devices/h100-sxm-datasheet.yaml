# Figures are for one GPU: dense peaks, and link rates in one direction.
# Matrix peaks, the bandwidth and links are those of AIConfigurator's systems/h100_sxm.yaml at commit 095f58a5.
# The SM count and the L2 size are from secondary public tables. The vector peak is from stas00/ml-engineering
# (744d01e). The capacity is what CUDA reports, in vLLM logs that llm-d published.
# The latencies are assumptions, and so is one network card for each GPU.
description: NVIDIA H100 SXM, 80 GB
matrix: {bf16: 989 TFLOP/s, fp8: 1978 TFLOP/s, int8: 1978 TOP/s}
vector: {fp32: 67 TFLOP/s}
memory: {capacity: 79.18 GiB, bandwidth: 3350 GB/s, l2: 50 MiB}
sms: 132
interconnect:
  - {devices: 8, bandwidth: 450 GB/s, latency: 1 us}  # NVLink
  - {bandwidth: 400 Gb/s, latency: 5 us}
multicast: true
sustained: {bf16: 0.85, fp8: 0.83}  # not on the data sheet: fitted to published training runs
