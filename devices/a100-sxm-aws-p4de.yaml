# A cloud's network in place of InfiniBand, with 400 Gb/s for eight GPUs. Its start is fitted to the smallest messages
# of a two-node nccl-tests run in aws-samples/awsome-distributed-training (7217859).
extends: a100-sxm
name: a100-sxm-aws-p4de
description: NVIDIA A100 SXM, 80 GB, in AWS p4de instances
interconnect:
  - {devices: 8, bandwidth: 300 GB/s, latency: 1 us}  # NVLink
  - {bandwidth: 50 Gb/s, latency: 5 us}
calibration:
  collective: {network_start: 137 us}
