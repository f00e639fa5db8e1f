# Figures are for one GPU: dense peaks, and link rates in one direction.
# Matrix peaks, the bandwidth and NVLink are those of AIConfigurator's systems/b200_sxm.yaml at commit 095f58a5.
# The vector peak, the SM count and the L2 size are from secondary public tables.
# The capacity is what CUDA reports, in traces of AMD-AGI/TraceLens (171dd747). The network is a DGX B200's, by its
# user guide: one ConnectX-7 for each GPU. The latencies are assumptions.
description: NVIDIA B200 SXM, 180 GB
matrix: {bf16: 2250 TFLOP/s, fp8: 4500 TFLOP/s, int8: 4500 TOP/s, fp4: 9000 TFLOP/s}
vector: {fp32: 75 TFLOP/s}
memory: {capacity: 178.35 GiB, bandwidth: 7700 GB/s, l2: 126 MiB}
sms: 148
interconnect:
  - {devices: 8, bandwidth: 900 GB/s, latency: 1 us}  # NVLink
  - {bandwidth: 400 Gb/s, latency: 5 us}
multicast: true
sustained: {bf16: 0.65, fp8: 0.96}  # not on the data sheet: fitted to published training runs
