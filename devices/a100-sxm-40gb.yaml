# Figures are for one GPU: dense peaks, and link rates in one direction.
# Uncalibrated: it takes the efficiencies and the power limit of the A100 with 80 GB.
# The capacity and the SM count are from traces in HolisticTraceAnalysis (f4d0062), and the peaks and the link from
# stas00/ml-engineering (744d01e). Weak: the bandwidth and the L2 size, from glennklockwood.com/garden/processors/A100.
# The latencies are assumptions, and so is one network card for each GPU.
name: a100-sxm-40gb
description: NVIDIA A100 SXM, 40 GB (uncalibrated)
matrix: {bf16: 312 TFLOP/s, int8: 624 TOP/s}
vector: {fp32: 19.5 TFLOP/s}
memory: {capacity: 39.4 GiB, bandwidth: 1555 GB/s, l2: 40 MiB}
sms: 108
interconnect:
  - {devices: 8, bandwidth: 300 GB/s, latency: 1 us}  # NVLink
  - {bandwidth: 200 Gb/s, latency: 5 us}
sustained: {bf16: 0.95}
like: a100-sxm
