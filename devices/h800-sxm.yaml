# Figures are for one GPU: dense peaks, and link rates in one direction.
# Uncalibrated: an H100 with a slower NVLink, so it takes the H100's efficiencies.
# The capacity and the SM count are from traces in deepseek-ai/profile-data (4496024). DeepEP (dd758ca, docs/legacy.md)
# attains about 160 GB/s on the link. Weak: the peaks and the bandwidth, from astroC86/gpu-datasheet.
# Assumed: the link's nominal rate, and the H100's vector peak, L2 size and power limit.
# The latencies are assumptions, and so is one network card for each GPU.
name: h800-sxm
description: NVIDIA H800 SXM, 80 GB (uncalibrated)
matrix: {bf16: 989 TFLOP/s, fp8: 1979 TFLOP/s, int8: 1979 TOP/s}
vector: {fp32: 67 TFLOP/s}
memory: {capacity: 79.1 GiB, bandwidth: 3350 GB/s, l2: 50 MiB}
sms: 132
interconnect:
  - {devices: 8, bandwidth: 200 GB/s, latency: 1 us}  # NVLink
  - {bandwidth: 400 Gb/s, latency: 5 us}
multicast: true
sustained: {bf16: 0.85, fp8: 0.83}
like: h100-sxm
