# A cloud's network in place of InfiniBand, with 400 Gb/s for each GPU. Its start is fitted to the smallest messages
# of a two-node nccl-tests run in aws-samples/awsome-distributed-training (7217859).
extends: h100-sxm
name: h100-sxm-aws-p5
description: NVIDIA H100 SXM, 80 GB, in AWS p5 instances
interconnect:
  - {devices: 8, bandwidth: 450 GB/s, latency: 1 us}  # NVLink
  - {bandwidth: 400 Gb/s, latency: 5 us}
calibration:
  collective: {network_start: 44 us}
