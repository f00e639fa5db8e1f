# Figures are for one GPU: dense peaks, and link rates in one direction.
# Matrix peaks, memory and links are those of AIConfigurator's systems/h200_sxm.yaml at commit 095f58a5.
# Not checked against a source: the vector peak and the SM count.
# The latencies are assumptions, and so is one network card for each GPU.
name: h200-sxm
description: NVIDIA H200 SXM, 141 GB
matrix: {bf16: 989 TFLOP/s, fp8: 1978 TFLOP/s, int8: 1978 TOP/s}
vector: {fp32: 67 TFLOP/s}
memory: {capacity: 141 GiB, bandwidth: 4800 GB/s}
sms: 132
interconnect:
  - {devices: 8, bandwidth: 450 GB/s, latency: 1 us}  # NVLink
  - {bandwidth: 400 Gb/s, latency: 5 us}
