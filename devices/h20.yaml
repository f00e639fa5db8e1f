# Figures are for one GPU: dense peaks, and link rates in one direction.
# Uncalibrated: it takes the H100's efficiencies, which may understate the matmuls of a chip with so low a peak.
# Weak: all figures, from zangshuxian.com/new/674733024499207168 and willitrunai.com. There is also a part with 141 GB
# at 4,800 GB/s. Assumed: an fp8 peak equal to int8's, the H100's L2 size, and no loss to the power limit.
# The capacity is the nominal one less 1%, as CUDA reports the H100's.
# The latencies and the network are assumptions.
name: h20
description: NVIDIA H20, 96 GB (uncalibrated)
matrix: {bf16: 148 TFLOP/s, fp8: 296 TFLOP/s, int8: 296 TOP/s}
vector: {fp32: 44 TFLOP/s}
memory: {capacity: 95 GiB, bandwidth: 4000 GB/s, l2: 50 MiB}
sms: 78
interconnect:
  - {devices: 8, bandwidth: 450 GB/s, latency: 1 us}  # NVLink
  - {bandwidth: 400 Gb/s, latency: 5 us}
multicast: true
sustained: {bf16: 1, fp8: 1}
like: h100-sxm
